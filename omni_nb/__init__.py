"""Executable papers. Public: the names in `omni_nb.__all__` and `omni_nb.<paper>.__all__`, and the command line."""

__version__ = "0.1.0"

import sys

from .core.errors import InputError, RunError
from .core.run.environment import cluster, table_encoding
from .core.run.missing_modules import MissingModuleFinder

__all__ = ["InputError", "RunError", "__version__", "cluster", "table_encoding"]

sys.meta_path.append(MissingModuleFinder())
