import os
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"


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
    tab, refused = browser.new_page(viewport={"width": 1400, "height": 1000}), []
    tab.route(
        lambda address: urlsplit(address).hostname != "127.0.0.1",
        lambda route: refused.append(route.request.url) or route.abort(),
    )
    yield tab
    tab.screenshot(path=tmp_path / "last.png")
    tab.close()
    assert not refused
