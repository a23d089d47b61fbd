"""Fail if omni_nb/ is not what nbs/ exports, or if a paper's stored outputs are not those of its report."""

import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import nbformat

from omni_nb.core.report.report_json import fingerprint
from omni_nb.core.run.settings import load_settings


def notebooks(root: Path) -> list[Path]:
    """Every notebook under nbs/."""
    return [path for path in sorted((root / "nbs").rglob("*.ipynb")) if ".ipynb_checkpoints" not in path.parts]


def target_faults(root: Path) -> Iterator[str]:
    """Each module must come from exactly one notebook."""
    sources = defaultdict(list)
    for notebook in notebooks(root):
        code = "\n".join(cell.source for cell in nbformat.read(notebook, 4).cells if cell.cell_type == "code")
        for module in re.findall(r"^#\s*\|\s*default_exp:?\s+(\S+)", code, re.M):
            sources[Path("omni_nb", *module.split(".")).with_suffix(".py")].append(notebook.name)
        if re.search(r"^#\s*\|\s*export[si]?:? +\S", code, re.M):
            yield f"{notebook.name} exports a cell into another notebook's module"
    for module, names in sources.items():
        if len(names) > 1:
            yield f"{module} is exported twice: {', '.join(names)}"
    for module in sorted((root / "omni_nb").rglob("*.py")):
        if module.name not in ("__init__.py", "_modidx.py") and module.relative_to(root) not in sources:
            yield f"{module.relative_to(root)} is orphaned: no notebook exports it"


def export_faults(root: Path) -> Iterator[str]:
    """Export a copy, and compare."""
    with tempfile.TemporaryDirectory() as folder:
        for name in ("nbs", "omni_nb"):
            shutil.copytree(root / name, Path(folder, name))
        shutil.copy(root / "pyproject.toml", folder)
        subprocess.run([Path(sys.executable).with_name("nbdev-export")], cwd=folder, check=True)
        for fresh in sorted(Path(folder, "omni_nb").rglob("*.py")):
            name = fresh.relative_to(folder)
            if not (root / name).exists() or (root / name).read_bytes() != fresh.read_bytes():
                yield f"{name} differs from a fresh export: edit its notebook, then run `make export`"


def output_faults() -> Iterator[str]:
    """A paper's notebook must show the run that is in reports/."""
    settings = load_settings()
    for paper in settings.names("papers"):
        report = settings.reports("quick") / paper
        notebook = settings.notebook(paper)
        if f"Results {fingerprint(report)}" not in notebook.read_text(encoding="utf-8"):
            yield f"{notebook.name}'s stored outputs are not those of {report}: run `make refresh`"


if __name__ == "__main__":
    faults = [*target_faults(Path.cwd()), *export_faults(Path.cwd()), *output_faults()]
    print("\n".join(faults) or "The package and the stored outputs match the notebooks.")
    sys.exit(bool(faults))
