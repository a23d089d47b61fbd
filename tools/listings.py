"""Write what lists every paper: the site's sidebar, the README's table of pages, and new lines of the surface."""

import re
from pathlib import Path
from typing import Any

import nbformat
import yaml
from surface import surface

from omni_nb.core.run.settings import Settings, load_settings
from omni_nb.site.chapters import ROOMS, chapters

# The pages of nbs/guide that belong to no paper, in reading order.
MANUAL = ["changing", "files", "reports", "clusters", "speed", "data", "contributing", "adding_a_paper"]
REFERENCE = ["api", "commands"]
SHARED_PARTS = {"core": "Core", "cli": "Command line", "site": "Site", "scale": "Scale"}


def guide_pages(nbs: Path, names: list[str]) -> list[Path]:
    """The pages of these names."""
    return [nbs / "guide" / f"{name}.ipynb" for name in names]


def pages_of(paper: str, settings: Settings) -> list[Path]:
    """Its study, its guide page, and any further pages called `<paper>_<topic>`."""
    study = settings.notebook(paper)
    return [study, *guide_pages(study.parent, [paper]), *sorted(study.parent.glob(f"guide/{paper}_*.ipynb"))]


def sidebar(settings: Settings) -> str:
    """Each paper with its pages, the manual, the reference, and then the chapters in reading order."""
    nbs = settings.path.parent / "nbs"

    def names(paths: list[Path]) -> list[Any]:
        return [path.relative_to(nbs).as_posix() for path in paths]

    def chapters_of(part: str) -> list[Any]:
        entries = names([path for path in chapters(nbs / part) if path.parent.name == part])
        for room, title in ROOMS.items():
            if (nbs / part / room).is_dir():
                entries.append({"section": title, "contents": names(chapters(nbs / part / room))})
        return entries

    titles = {paper: settings.value(paper, "title") for paper in settings.names("papers")}
    sections = [(title, names(pages_of(paper, settings))) for paper, title in titles.items()]
    sections.append(("Manual", names(guide_pages(nbs, MANUAL))))
    sections.append(("Reference", names(guide_pages(nbs, REFERENCE))))
    parts = [{"section": title, "contents": chapters_of(part)} for part, title in (titles | SHARED_PARTS).items()]
    sections.append(("Chapters", parts))
    contents: list[Any] = ["index.ipynb", "guide/installing.ipynb"]
    contents += [{"section": title, "contents": entries} for title, entries in sections]
    return "# Written by `make export`.\n" + yaml.dump(
        {"website": {"sidebar": {"contents": contents}}}, sort_keys=False
    )


def page_row(page: Path, root: Path) -> str:
    """A page's title and summary, from its first cell."""
    heading = re.match(r"# (.+)\n+((?:>.*\n?)+)", nbformat.read(page, 4).cells[0].source)
    if heading is None:
        raise SystemExit(f"{page} must open with '# A title' and then '> A summary.'")
    summary = " ".join(line.lstrip("> ") for line in heading[2].splitlines())
    return f"| [{heading[1]}]({page.relative_to(root).as_posix()}) | {summary} |\n"


def readme(settings: Settings) -> str:
    """The README, with a row in its table for every study and page."""
    root = settings.path.parent
    pages = guide_pages(root / "nbs", ["installing"])
    for paper in settings.names("papers"):
        pages += pages_of(paper, settings)
    pages += guide_pages(root / "nbs", MANUAL + REFERENCE)
    header = "| Page | Content |\n|---|---|\n"
    before, _, rest = (root / "README.md").read_text(encoding="utf-8").partition(header)
    after = re.sub(r"\A(\|.*\n)*", "", rest)
    return before + header + "".join(page_row(page, root) for page in pages) + after


def recorded_surface(path: Path) -> str:
    """The record, with what is new. No line is dropped here, so that a break fails its test."""
    lines = surface() | set(path.read_text(encoding="utf-8").splitlines())
    return "".join(f"{line}\n" for line in sorted(lines))


def listings(settings: Settings) -> dict[Path, str]:
    """What each file should hold."""
    root = settings.path.parent
    record = root / "tests" / "surface.txt"
    return {
        root / "nbs" / "sidebar.yml": sidebar(settings),
        root / "README.md": readme(settings),
        record: recorded_surface(record),
    }


if __name__ == "__main__":
    for path, text in listings(load_settings()).items():
        path.write_text(text, encoding="utf-8", newline="\n")
