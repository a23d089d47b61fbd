"""Executable papers. Public: the names in `omni_nb.__all__` and `omni_nb.<paper>.__all__`, and the command line."""

__version__ = "0.1.0"

import sys
from importlib import import_module
from typing import TYPE_CHECKING

from .core.errors import InputError, RunError
from .core.run.environment import cluster, table_encoding
from .core.run.missing_modules import MissingModuleFinder

if TYPE_CHECKING:
    from .core.run.examples import example
    from .core.stored.comparing import Differences, diff
    from .core.stored.exporting import Exported, export
    from .core.stored.reading import StoredReport, read_report, runs

__all__ = ["InputError", "RunError", "__version__", "cluster", "table_encoding"]
__all__ += ["Differences", "Exported", "StoredReport", "diff", "example", "export", "read_report", "runs"]

# These need pandas, so they load on first use and `omni-nb --help` answers at once.
_LAZY = dict.fromkeys(["StoredReport", "read_report", "runs"], "stored.reading")
_LAZY |= dict.fromkeys(["Differences", "diff"], "stored.comparing")
_LAZY |= dict.fromkeys(["Exported", "export"], "stored.exporting") | {"example": "run.examples"}


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module 'omni_nb' has no attribute {name!r}")
    return getattr(import_module(f"omni_nb.core.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_LAZY})


sys.meta_path.append(MissingModuleFinder())
