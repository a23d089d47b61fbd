import io
import os
import shutil
import threading
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit
from urllib.request import urlopen

import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from omni_nb.core.report.phone_figures import PHONE_WIDTH
from omni_nb.core.report.style import print_style

QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
FAULTS = """() => {
    const main = document.querySelector("main") ?? document.body;
    const any = (selector, test) => [...main.querySelectorAll(selector)].some(each => each.offsetParent && test(each));
    const isCut = each => each.scrollWidth > each.clientWidth + 1;
    return Object.entries({
        "scrolls sideways": document.documentElement.scrollWidth > innerWidth,
        "has no title": !document.querySelector("h1"),
        "has a broken picture": any("img", image => !image.naturalWidth),
        "has a picture with no alt text": any("img", image => !image.alt),
        "shows a formula as LaTeX": any("span.math", each => !each.querySelector("math")),
        "cuts a line of code": any("pre, div.sourceCode", isCut),
        "hides a verdict": any(".verdict", each => each.getBoundingClientRect().right > innerWidth),
        "cuts a table": innerWidth < 700 && any(".scrolls, .cell-output-display", isCut),
    }).filter(([, found]) => found).map(([fault]) => fault);
}"""


@pytest.fixture(scope="session")
def browser():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.fail("Chromium was not found. Install it, or name its program in CHROMIUM.", pytrace=False)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*QUIET.split(), "--disable-sync"])


@pytest.fixture
def page(browser, tmp_path):
    """A tab that can reach only loopback. The test fails if it tries anything else. Its last view is kept."""
    tab, refused = browser.new_page(viewport={"width": 1280, "height": 800}), []
    tab.route(
        lambda address: urlsplit(address).hostname != "127.0.0.1",
        lambda route: refused.append(route.request.url) or route.abort(),
    )
    yield tab
    tab.screenshot(path=tmp_path / "last.png")
    tab.close()
    assert not refused


@pytest.fixture(scope="session")
def serve():
    """Gives the address of a folder."""

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    def start(folder):
        server = servers.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)))
        server.handle_error = lambda *_: None  # a tab that moves on drops its connections
        threading.Thread(target=server.serve_forever, daemon=True).start()
        servers.callback(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}"

    with ExitStack() as servers:
        yield start


@pytest.fixture
def faults_at(page):
    """Open an address at a width, and list what is wrong with its layout."""

    def look(address, width):
        page.set_viewport_size({"width": width, "height": 844})
        page.goto(address)
        return [f"{urlsplit(address).path} {fault} at {width} pixels" for fault in page.evaluate(FAULTS)]

    return look


@pytest.fixture
def label_sizes(page, monkeypatch):
    """How many pixels high the labels of each figure on the open page are drawn."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def measure():
        sizes = []
        for address, shown in page.evaluate("[...document.images].map(image => [image.currentSrc, image.width])"):
            with urlopen(address) as answer, Image.open(io.BytesIO(answer.read())) as picture:
                inches = picture.width / picture.info.get("dpi", [100])[0]
            sizes.append(print_style(PHONE_WIDTH)["font.size"] / 72 * shown / inches)
        return sizes

    return measure
