"""Every page of the built site fits a wide and a narrow screen, and needs no network."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

FAULTS = """() => Object.entries({
    "scrolls sideways": document.documentElement.scrollWidth > innerWidth,
    "has a broken image": [...document.images].some(image => !image.naturalWidth),
    "has no title": !document.querySelector("main h1"),
    "shows a formula as LaTeX": [...document.querySelectorAll("span.math")].some(each => !each.querySelector("math")),
}).filter(([, found]) => found).map(([fault]) => fault)"""


@pytest.fixture(scope="module")
def site(root):
    if not (root / "_docs/index.html").exists():
        pytest.skip("needs the site: run `make docs`")

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root / "_docs")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_every_page_wide_and_narrow(site, page, root):
    paths, faults = sorted((root / "_docs").rglob("*.html")), []
    assert len(paths) == sum(".ipynb_checkpoints" not in path.parts for path in (root / "nbs").rglob("*.ipynb"))
    page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
    for name in (path.relative_to(root / "_docs") for path in paths):
        page.goto(f"{site}/{name}")
        for width in (1400, 390):
            page.set_viewport_size({"width": width, "height": 900})
            faults += [f"{name} {fault} at {width} pixels" for fault in page.evaluate(FAULTS)]
    assert not faults, "\n".join(faults)


def test_search_leads_to_a_page(site, page):
    page.goto(site)
    page.locator("#quarto-search button").click()
    page.locator("input.aa-Input").fill("Slurm")
    page.locator(".aa-Panel a[href*='guide/clusters']").first.click()
    expect(page.locator("main h1")).to_have_text("Long runs and clusters")
