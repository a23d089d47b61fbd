"""The built site fits a wide and a narrow screen, needs no network, and its search finds the manual first."""

import pytest
from build_site import build, fingerprints, is_chapter
from finish_page import address
from playwright.sync_api import expect

from omni_nb.core.run.settings import load_settings

PAPERS = load_settings().names("papers")


@pytest.fixture(scope="module")
def site(root, serve):
    """Without the chapters, unless `make docs` has built them."""
    build(root, only_manual=True)
    return serve(root / "_docs")


def faults_of(names, site, page, faults_at):
    errors = []
    page.on("pageerror", lambda error: errors.append(f"{page.url}: {error}"))
    faults = [fault for name in names for width in (1280, 390) for fault in faults_at(f"{site}/{address(name)}", width)]
    return faults + errors


def test_every_page_of_the_manual_wide_and_narrow(site, page, root, faults_at):
    names = [name for name in fingerprints(root) if not is_chapter(name)]
    assert "guide/commands.ipynb" in names
    assert faults_of(names, site, page, faults_at) == []


@pytest.mark.parametrize("paper", PAPERS)
def test_a_results_page_on_a_phone(paper, site, page, faults_at, label_sizes):
    faults_at(f"{site}/guide/{paper}_results.html", 390)
    expect(page.locator("table.claims .verdict").first).to_be_visible()
    assert min(label_sizes()) >= 9


def test_the_command_reference_has_whole_lines(site, page, faults_at):
    assert not faults_at(f"{site}/guide/commands.html", 1280)
    assert page.locator("main td code", has_text="--out").count() > 10
    assert page.evaluate("[...document.querySelectorAll('main *')].every(each => each.scrollWidth <= 1000)")
    assert page.evaluate("[...document.querySelectorAll('.scrolls')].every(box => box.scrollWidth <= box.clientWidth)")


def search(page, site, words):
    """The links of the first five results. Each may list further sections below it."""
    page.goto(site)
    page.locator("#quarto-search button").click()
    page.locator("input.aa-Input").fill(words)
    links = page.locator(".aa-Panel .search-result-doc:not(.search-result-doc-section) a.search-result-link")
    expect(links.first).to_be_visible(timeout=30_000)
    return links.all()[:5]


@pytest.mark.parametrize(
    ("words", "wanted"),
    [("file formats", "guide/files.html"), ("own data", "guide/ogbench.html"), ("Slurm", "guide/clusters.html")],
)
def test_search_finds_a_guide(words, wanted, site, page):
    assert [link for link in search(page, site, words) if wanted in link.get_attribute("href")]


@pytest.mark.parametrize("name", ["offloading.score", "cliqueflowmer.train", "ogbench.fit", "omnimechanism.fit"])
def test_search_lands_on_a_functions_own_entry(name, site, page):
    (link,) = [link for link in search(page, site, name.split(".")[1]) if link.get_attribute("href").endswith(name)]
    link.click()
    expect(page.locator(f"section[id='{name}'] > h2")).to_be_in_viewport()
    expect(page.locator(f"section[id='{name}']")).to_contain_text(">>>")


def test_only_what_changed_is_built_again(site, root):
    assert build(root, only_manual=True) == []
    record = root / "_docs/.built.json"
    record.write_text(record.read_text().replace(fingerprints(root)["guide/files.ipynb"], "an older text"))
    index = (root / "_docs/search.json").read_text()
    assert build(root, only_manual=True) == ["guide/files.ipynb"]
    assert sorted((root / "_docs/search.json").read_text()) == sorted(index)


@pytest.mark.long
def test_every_chapter_wide_and_narrow(site, page, root, faults_at):
    build(root)
    assert not faults_of(filter(is_chapter, fingerprints(root)), site, page, faults_at)
