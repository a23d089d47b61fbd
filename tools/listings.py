"""Write what lists every paper: the sidebar, the lists of chapters, the README's tables, and the surface."""

import re
from pathlib import Path
from typing import Any

import nbformat
import yaml
from openings import openings
from surface import surface

from omni_nb.core.run.examples import first_command
from omni_nb.core.run.settings import Settings, load_settings
from omni_nb.core.run.shipped_report import fullest_report
from omni_nb.site.chapters import ROOMS, chapters

# The pages of nbs/guide that belong to no paper, in reading order.
MANUAL = ["installing", "changing", "files", "reports", "clusters", "speed", "data", "contributing", "adding_a_paper"]
REFERENCE = ["api", "commands"]
SHARED_PARTS = {"core": "Core", "cli": "Command line", "site": "Site", "scale": "Scale"}


def heading(page: Path) -> tuple[str, str]:
    """A page's title and summary, from its first cell."""
    found = re.match(r"# (.+)\n+((?:>.*\n?)+)", nbformat.read(page, 4).cells[0].source)
    if found is None:
        raise SystemExit(f"{page} must open with '# A title' and then '> A summary.'")
    return found[1], " ".join(line.lstrip("> ") for line in found[2].splitlines())


def pages_of(paper: str, settings: Settings) -> dict[str, str]:
    """Its three pages, and any further ones called `<paper>_<topic>`: the label of each, by its path within nbs/."""
    study = settings.notebook(paper)
    results = f"guide/{paper}_results.ipynb"
    pages = {study.name: "The study", f"guide/{paper}.ipynb": "On your own data"}
    for page in sorted(study.parent.glob(f"guide/{paper}_*.ipynb")):
        if page != study.parent / results:
            topic = heading(page)[0].rpartition(": ")[2]
            pages[f"guide/{page.name}"] = topic[0].upper() + topic[1:]
    return pages | {results: "Results"}


def parts(settings: Settings) -> dict[str, str]:
    """The title of each folder of chapters."""
    return {paper: settings.value(paper, "title") for paper in settings.names("papers")} | SHARED_PARTS


def sidebar(settings: Settings) -> str:
    """Papers, the shared pages, and then a list of chapters for each part. Naming every chapter slows every page."""

    def entries(labels: dict[str, str]) -> list[Any]:
        return [{"href": page, "text": label} for page, label in labels.items()]

    sections = {
        settings.value(paper, "title"): entries(pages_of(paper, settings)) for paper in settings.names("papers")
    }
    for title, names in (("Manual", MANUAL), ("Reference", REFERENCE)):
        pages = [f"guide/{name}.ipynb" for name in names]
        # With their titles, so that a new one rebuilds every page's sidebar.
        sections[title] = entries({page: heading(settings.path.parent / "nbs" / page)[0] for page in pages})
    sections["Chapters"] = entries({f"chapters/{part}.md": title for part, title in parts(settings).items()})
    contents = entries({"index.ipynb": "All papers"})
    contents += [{"section": title, "contents": pages} for title, pages in sections.items()]
    written = yaml.dump({"website": {"sidebar": {"contents": contents}}}, sort_keys=False)
    return f"# Written by `make export`.\n{written}"


def chapter_list(nbs: Path, part: str, title: str) -> str:
    """A part's chapters in reading order, room by room."""
    lines = [f"# {title}: chapters", "", "<!-- Written by `make export`. -->"]
    lines.append(f"Each chapter explains and exports one module of `omni_nb.{part}`. They are in reading order.")
    room = None
    for chapter in chapters(nbs / part):
        if chapter.parent.name != room:
            room = chapter.parent.name
            lines += ["", f"## {ROOMS[room]}", ""] if room != part else [""]
        name, summary = heading(chapter)
        summary = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", summary)  # its links start from the chapter's own folder
        lines.append(f"- [{name}](../{chapter.relative_to(nbs).as_posix()}). {summary}")
    return "\n".join(lines) + "\n"


def paper_row(paper: str, settings: Settings) -> str:
    """Its pages, its question, our answer, and how to try it."""
    links = "<br>".join(f"[{label}](nbs/{page})" for page, label in pages_of(paper, settings).items())
    fullest = fullest_report(settings, paper)
    commands = f"`omni-nb example {paper} demo`<br>`{first_command(settings, paper, 'demo')}`"
    cells = [f"**{settings.value(paper, 'title')}**<br>{links}", settings.value(paper, "question")]
    return " | ".join([*cells, fullest.answer if fullest else "Not run yet.", commands])


def with_rows(text: str, header: str, rows: list[str]) -> str:
    """`text`, with these rows in its table that has this header."""
    top = f"| {header} |\n|{'---|' * len(header.split('|'))}\n"
    before, _, rest = text.partition(top)
    return before + top + "".join(f"| {row} |\n" for row in rows) + re.sub(r"\A(\|.*\n)*", "", rest)


def readme(settings: Settings) -> str:
    """The README, with a row for each paper and for each shared page."""
    root = settings.path.parent
    papers = [paper_row(paper, settings) for paper in settings.names("papers")]
    headings = {page: heading(root / page) for page in (f"nbs/guide/{name}.ipynb" for name in MANUAL + REFERENCE)}
    pages = [f"[{title}]({page}) | {summary}" for page, (title, summary) in headings.items()]
    text = (root / "README.md").read_text(encoding="utf-8")
    return with_rows(with_rows(text, "Paper | Question | Our answer | Try it", papers), "Page | Content", pages)


def recorded_surface(path: Path) -> str:
    """The record, with what is new. No line is dropped here, so that a break fails its test."""
    lines = surface() | set(path.read_text(encoding="utf-8").splitlines())
    return "".join(f"{line}\n" for line in sorted(lines))


def listings(settings: Settings) -> dict[Path, str]:
    """What each file should hold."""
    root = settings.path.parent
    nbs = root / "nbs"
    record = root / "tests" / "surface.txt"
    lists = {nbs / "chapters" / f"{part}.md": chapter_list(nbs, part, title) for part, title in parts(settings).items()}
    others = {nbs / "sidebar.yml": sidebar(settings), root / "README.md": readme(settings)}
    return openings(settings) | lists | others | {record: recorded_surface(record)}


if __name__ == "__main__":
    for path, text in listings(load_settings()).items():
        if not path.is_file() or path.read_text(encoding="utf-8") != text:
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, encoding="utf-8", newline="\n")
