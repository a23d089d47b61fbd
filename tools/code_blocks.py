"""Read the examples out of the README and the manual's pages, for tests to run."""

import re
import shlex
from pathlib import Path

import nbformat


def prose(page: Path) -> str:
    """The Markdown of a page or a notebook."""
    if page.suffix == ".md":
        return page.read_text(encoding="utf-8")
    return "\n".join(cell.source for cell in nbformat.read(page, 4).cells if cell.cell_type == "markdown")


def blocks(language: str, page: Path) -> list[str]:
    """The page's fenced blocks in this language."""
    return re.findall(rf"^```{language}\n(.*?)^```", prose(page), re.M | re.S)


def calls_of(program: str, page: Path) -> list[list[str]]:
    """The arguments of each call of `program` in the page's shell examples."""
    text = "".join(blocks("sh", page)).replace("\\\n", "")
    return [shlex.split(line, comments=True)[1:] for line in text.splitlines() if line.startswith(f"{program} ")]
