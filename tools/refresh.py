"""Regenerate reports/ and every notebook's stored outputs, or only those of the notebooks named."""

import base64
import io
import sys
import tempfile
from pathlib import Path

import nbformat
from check_notebooks import notebooks
from PIL import Image

from omni_nb.core.run.runner import execute, reproduce
from omni_nb.core.run.settings import load_settings

WIDGET = "application/vnd.jupyter.widget-view+json"


def in_256_colours(png: str) -> str:
    """The picture at about a third of its size, since notebooks ship in the wheel."""
    picture = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB")
    smaller = io.BytesIO()
    picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1).save(smaller, "png", optimize=True)
    return base64.b64encode(smaller.getvalue()).decode()


def is_passing(output: nbformat.NotebookNode) -> bool:
    """Progress, or a widget. An explorer is a widget that has a picture too, and that is kept."""
    kinds = output.get("data", {})
    return output.get("name") == "stderr" or (WIDGET in kinds and "image/png" not in kinds)


def store_outputs(notebook: Path, executed: Path) -> None:
    """Copy each cell's outputs, without progress bars, counters or widget state, which differ on every run."""
    outputs = {cell.id: cell.get("outputs", []) for cell in nbformat.read(executed, 4).cells}
    source = nbformat.read(notebook, 4)
    for cell in source.cells:
        if cell.cell_type == "code":
            cell.execution_count = None
            cell.outputs = [output for output in outputs[cell.id] if not is_passing(output)]
            for output in cell.outputs:
                output.get("data", {}).pop(WIDGET, None)
                if "execution_count" in output:
                    output.execution_count = None
                if "image/png" in output.get("data", {}):
                    output.data["image/png"] = in_256_colours(output.data["image/png"])
    nbformat.write(source, notebook)


def refresh(chosen: list[Path]) -> None:
    """Papers go first, because the manual's pages read their reports."""
    settings = load_settings()
    papers = {settings.notebook(paper).resolve(): paper for paper in settings.names("papers")}
    for notebook in sorted(chosen, key=lambda path: path not in papers):
        print(notebook.name, file=sys.stderr)
        if notebook in papers:
            paper = papers[notebook]
            report = settings.reports("quick") / paper
            reproduce(notebook, settings.parameters(paper, "quick", {}), report)
            store_outputs(notebook, report / "notebook.ipynb")
        else:
            with tempfile.TemporaryDirectory() as folder:
                execute(notebook, {}, Path(folder, "executed.ipynb"))
                store_outputs(notebook, Path(folder, "executed.ipynb"))


if __name__ == "__main__":
    refresh([Path(name).resolve() for name in sys.argv[1:]] or notebooks(Path.cwd().resolve()))
