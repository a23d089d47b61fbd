"""Arrange the site's search so that the manual and the reference come before the hundreds of chapters.

Quarto ranks a match higher the shorter its field is, and highest if it is the whole field. It shows one result a page.
"""

import re
from pathlib import Path
from typing import Any

import nbformat
from finish_page import address
from listings import heading

Entry = dict[str, Any]
REFERENCE = {"guide/api.html": "", "guide/commands.html": "omni-nb "}  # with what stands before an entry's name


def manual_entry(entry: Entry) -> Entry:
    """Each function and command counts as a page of its own, whose section is its bare name."""
    page, _, anchor = entry["href"].partition("#")
    if page not in REFERENCE:
        return entry if anchor else entry | {"section": entry["title"]}  # above other pages' sections of that name
    if not anchor:
        return entry | {"text": ""}
    name = entry["section"]
    title = REFERENCE[page] + name
    return entry | {"href": f"{page}?entry={anchor}#{anchor}", "title": title, "section": re.split(r"[. ]", name)[-1]}


def chapter_entry(nbs: Path, name: Path) -> Entry:
    """One for the whole chapter, under a long title."""
    page = address(name)
    text = "\n".join(cell.source for cell in nbformat.read(nbs / name, 4).cells)
    title = f"{heading(nbs / name)[0]} (a chapter of the source code)"
    return {
        "objectID": page,
        "href": page,
        "title": title,
        "section": "",
        "text": text,
        "crumbs": name.parts[:-1],
    }
