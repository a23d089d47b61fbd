"""Write what a notebook shows when it is opened: a study's verdict at its top, and its boilerplate folded."""

import base64
import html
import json
import re
from pathlib import Path
from typing import Any

from omni_nb.core.report.claims import tally
from omni_nb.core.run.settings import Settings
from omni_nb.core.run.shipped_report import Fullest, fullest_report

Cell = dict[str, Any]
# Quarto obeys these directives, and JupyterLab only a cell's metadata.
FOLDED = re.compile(r"^#\| (code-fold: true|echo: false|hide)$", re.M)


def markdown(name: str, text: str) -> Cell:
    return {"cell_type": "markdown", "id": name, "metadata": {}, "source": text.splitlines(keepends=True)}


def verdict_cell(paper: str, settings: Settings, fullest: Fullest) -> Cell:
    """The same answer as the index and the README give."""
    counts = f"The paper's claims and our own: {tally(fullest.report.results['claims'])}."
    stored = f"That is the stored run of the [`{fullest.profile}` profile](guide/{paper}_results.ipynb)."
    own = "The cells below run that profile."
    if fullest.profile != "quick":
        own = "The cells below run the smaller `quick` profile, which decides fewer claims."
    question = settings.value(paper, "question")
    return markdown("verdict", f"**{question}** {fullest.answer}\n\n{counts} {stored} {own}")


def picture_cell(paper: str, settings: Settings, fullest: Fullest) -> Cell:
    """An attachment, so that it shows before anything has run, and in a copy that has no reports beside it."""
    name = settings.value(paper, "figure")
    picture = base64.b64encode(fullest.report.figures[name].read_bytes()).decode()
    alt = html.escape(fullest.report.headline(name))
    cell = markdown("verdict-picture", f'<img src="attachment:verdict.png" width="768" alt="{alt}">')
    return cell | {"attachments": {"verdict.png": {"image/png": picture}}}


def is_parameters(cell: Cell) -> bool:
    return "parameters" in cell["metadata"].get("tags", [])


def with_verdict(cells: list[Cell], paper: str, settings: Settings) -> list[Cell]:
    """The verdict goes below the title, and its picture above the parameters."""
    cells = [cell for cell in cells if cell["id"] not in ("verdict", "verdict-picture")]
    if fullest := fullest_report(settings, paper):
        place = next(place for place, cell in enumerate(cells) if is_parameters(cell))
        cells.insert(place, picture_cell(paper, settings, fullest))
        cells.insert(1, verdict_cell(paper, settings, fullest))
    return cells


def fold(cell: Cell) -> None:
    """Parameters stay open, since they are there to be changed."""
    cell["metadata"].pop("jupyter", None)
    if cell["cell_type"] == "code" and FOLDED.search("".join(cell["source"])) and not is_parameters(cell):
        cell["metadata"]["jupyter"] = {"source_hidden": True}


def first_results_page(paper: str, settings: Settings) -> dict[str, Any]:
    """For a paper that has none yet. Once written, it is the contributor's to add to."""
    title = (
        f"# {settings.value(paper, 'title')}: results\n\n> The answer, claims and figures of its fullest stored run."
    )
    code = f'#| echo: false\nfrom omni_nb.site.results_page import show_results\n\nshow_results("{paper}")'
    shown = markdown("results", code) | {"cell_type": "code", "execution_count": None, "outputs": []}
    index = json.loads(settings.notebook(paper).with_name("index.ipynb").read_bytes())
    return index | {"cells": [markdown("title", title), shown]}


def openings(settings: Settings) -> dict[Path, str]:
    """What the index, each study and each page of the manual should hold."""
    nbs = settings.path.parent / "nbs"
    papers = {settings.notebook(paper): paper for paper in settings.names("papers")}
    notebooks = {nbs / f"guide/{paper}_results.ipynb": first_results_page(paper, settings) for paper in papers.values()}
    notebooks |= {path: json.loads(path.read_bytes()) for path in [*nbs.glob("*.ipynb"), *nbs.glob("guide/*.ipynb")]}
    texts = {}
    for path, notebook in notebooks.items():
        if path in papers:
            notebook["cells"] = with_verdict(notebook["cells"], papers[path], settings)
        for cell in notebook["cells"]:
            fold(cell)
        texts[path] = json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"
    return texts
