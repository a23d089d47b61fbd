"""What Quarto leaves undone on a page: tables and figures for phones, alt text, and no script from the web."""

import base64
import html
import os
import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import nbformat
from bs4 import BeautifulSoup
from nbdev.doclinks import nbpath2html

from omni_nb.core.report.phone_figures import phone_picture
from omni_nb.core.report.redrawing import drawing_function
from omni_nb.core.report.screens import fit_tables, picture_html
from omni_nb.core.run.settings import home
from omni_nb.core.run.shipped_report import ShippedReport

# Quarto loads jQuery and RequireJS on any page with an HTML output. Our tables need neither.
UNUSED = re.compile(r"<script[^>]*/npm/(jquery|requirejs)@[^>]*></script>|<script[^>]*>define\('jquery',[^<]*</script>")
PROFILES = {"public": "public/*", "quick": "*"}


def address(name: str | Path) -> str:
    """Of the page that is made from this file in nbs/."""
    return nbpath2html(Path(name)).as_posix()


def alt_texts(notebook: Path) -> dict[bytes, str]:
    """Of each picture among a notebook's outputs."""
    outputs = [output for cell in nbformat.read(notebook, 4).cells for output in cell.get("outputs", [])]
    return {
        base64.b64decode(output.data["image/png"]): output.metadata.get("image/png", {}).get("alt", "")
        for output in outputs
        if "image/png" in output.get("data", {})
    }


@cache
def stored_figures(profile: str) -> dict[str, tuple[ShippedReport, str]]:
    """The report and the name of each figure that can be drawn again, by its headline."""
    reports = [
        ShippedReport(str(path.parent)) for path in sorted(home().glob(f"reports/{PROFILES[profile]}/manifest.json"))
    ]
    return {
        section["headline"]: (report, name)
        for report in reports
        for name, section in report.manifest["sections"].items()
        if "recipe" in section
    }


@cache
def narrow_picture(profile: str, headline: str) -> bytes:
    report, name = stored_figures(profile)[headline]
    recipe = report.manifest["sections"][name]["recipe"]
    plot = drawing_function(recipe["function"])
    return phone_picture(plot(*map(report.table, recipe["tables"]), **recipe["options"]))


def finish_pictures(soup: BeautifulSoup, page: Path, notebook: Path, profiles: list[str]) -> None:
    """A figure of a stored report gets its layout for phones. `profiles` are where to look for it, in order."""
    alts = alt_texts(notebook)
    for image in soup.select("main img[src$='.png']"):
        path = page.parent / unquote(image["src"])
        is_output = path.read_bytes() in alts
        alt = image["alt"] = image.get("alt") or alts.get(path.read_bytes(), "")
        for profile in profiles if is_output else PROFILES:
            if alt in stored_figures(profile):
                narrow = path.with_stem(f"{path.stem}-phone")
                narrow.write_bytes(narrow_picture(profile, alt))
                picture = picture_html(alt, image["src"], narrow.relative_to(page.parent).as_posix())
                replacement = BeautifulSoup(picture, "html.parser")
                replacement.img["width"] = 768
                image.replace_with(replacement)
                break


def complete_contents(soup: BeautifulSoup) -> None:
    """Quarto's list of contents lacks the headings that a cell printed."""
    sections = soup.select("main section.level1[id], main section.level2[id]")
    margin = soup.select_one("#quarto-margin-sidebar")
    if margin is None or len(margin.select("a.nav-link")) >= len(sections):
        return
    link = '<li><a class="nav-link" href="#{0}" data-scroll-target="[id=\'{0}\']">{1}</a></li>'
    titles = {each["id"]: each.select_one("h1, h2").get_text() for each in sections}
    items = "".join(link.format(html.escape(name), html.escape(title)) for name, title in titles.items())
    contents = (
        f'<nav id="TOC" role="doc-toc" class="toc-active"><h2 id="toc-title">On this page</h2><ul>{items}</ul></nav>'
    )
    margin.clear()
    margin["class"] = [name for name in margin["class"] if name != "zindex-bottom"]
    margin.append(BeautifulSoup(contents, "html.parser"))


def name_folded_cells(soup: BeautifulSoup) -> None:
    """In place of "Code"."""
    for folded in soup.select("main details.code-fold"):
        code = folded.pre.get_text()
        kinds = {"profile:": "Parameters", "import ": "Imports", "from ": "Imports", "study = ": "Set-up"}
        folded.summary.string = next((name for start, name in kinds.items() if code.startswith(start)), "Code")


def finish_page(site: Path, nbs: Path, name: Path) -> None:
    """`name` is the page's source, within `nbs`."""
    page = site / address(name)
    soup = BeautifulSoup(UNUSED.sub("", page.read_text(encoding="utf-8")), "html.parser")
    fit_tables(soup.main)
    complete_contents(soup)
    name_folded_cells(soup)
    part = name.parts[0]
    is_chapter = (nbs / "chapters" / f"{part}.md").is_file()
    if is_chapter:
        link = soup.new_tag("a", href=os.path.relpath(site / "chapters" / f"{part}.html", page.parent))
        link.string = f"All chapters of {part}"
        soup.main.insert(0, link)
    if name.suffix == ".ipynb":
        is_study = name.name[0].isdigit() and len(name.parts) == 1
        profiles = [] if is_chapter else ["quick", "public"] if is_study else ["public", "quick"]
        finish_pictures(soup, page, nbs / name, profiles)
    page.write_text(str(soup), encoding="utf-8")
