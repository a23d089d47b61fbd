"""Each paper runs from the top in a real JupyterLab, and its explorer answers within a second."""

import json
import os
import secrets
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect

from omni_nb.core.run.copies import copy_notebooks
from omni_nb.core.run.settings import load_settings

SETTINGS = load_settings()
PROFILE = os.environ.get("OMNI_NB_TEST_PROFILE", "smoke")
PREFERENCES = {
    "notebook-extension/tracker": {"windowingMode": "none"},  # so that cells off the screen can be found
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}
# For each paper, a control's label and what to do with it: choose an option, press a key, or type.
MOVES = {
    "ogbench": [("Graph", "option", 1), ("Model", "option", 1), ("Cohort", "option", 3), ("Graph", "option", 2)],
    "offloading": [
        ("Steps without AI", "type", "500"),
        ("Step", "key", "ArrowRight"),
        ("Transcript", "option", 1),
    ],
    "cliqueflowmer": [
        ("Stop", "key", "ArrowLeft"),
        ("From", "option", 1),
        ("To", "option", 3),
        ("Stop", "key", "ArrowLeft"),
    ],
    "omnimechanism": [("Cost of asking", "key", "ArrowRight"), ("Loss for missing A", "key", "ArrowRight")],
}


@pytest.fixture
def lab(tmp_path):
    """A server on a copy of the notebooks. Gives the address of one."""
    copy_notebooks(tmp_path / "papers")
    for plugin, preferences in PREFERENCES.items():
        (path := tmp_path / f"settings/@jupyterlab/{plugin}.jupyterlab-settings").parent.mkdir(parents=True)
        path.write_text(json.dumps(preferences))
    folders = {
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "spaces",
        "JUPYTER_RUNTIME_DIR": "run",
    }
    environment = os.environ | {name: str(tmp_path / folder) for name, folder in folders.items()}
    options = "--no-browser --allow-root --ip 127.0.0.1 --LabApp.extension_manager=readonly".split()
    command, token = [sys.executable, "-m", "jupyterlab", *options], secrets.token_hex()
    with subprocess.Popen(command, cwd=tmp_path / "papers", env=environment | {"JUPYTER_TOKEN": token}) as server:
        while not (started := list(tmp_path.glob("run/jpserver-*-open.html"))):
            assert server.poll() is None, "JupyterLab did not start"
            time.sleep(0.2)
        address = json.loads(next(started[0].parent.glob("jpserver-*.json")).read_text())["url"]
        time.sleep(1)
        yield lambda name: f"{address}lab/tree/{name}?token={token}"
        server.terminate()


def run_all(page, address):
    page.goto(address)
    expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle", timeout=90_000)
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    prompts = page.locator(".jp-CodeCell .jp-InputPrompt")
    expect(prompts.first).to_have_text("[1]:", timeout=30_000)
    expect(prompts.filter(has_text="*")).to_have_count(0, timeout=3_600_000)
    expect(prompts.last).to_have_text(f"[{prompts.count()}]:")  # an error would have stopped the rest
    expect(page.locator("[data-mime-type='application/vnd.jupyter.error']")).to_have_count(0)


def test_the_front_page(lab, page):
    run_all(page, lab("index.ipynb"))
    expect(page.locator("table.claims")).to_have_count(len(SETTINGS.names("papers")))
    page.get_by_role("link", name="OgBench", exact=True).first.click()
    expect(page.get_by_role("tab", name="01_ogbench.ipynb")).to_be_visible(timeout=30_000)


@pytest.mark.parametrize("paper", MOVES)
def test_explorer(paper, lab, page, tmp_path):
    notebook = nbformat.read(path := tmp_path / "papers" / SETTINGS.notebook(paper).name, 4)
    cell = next(cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", []))
    cell.source = cell.source.replace('"quick"', repr(PROFILE), 1)
    nbformat.write(notebook, path)
    run_all(page, lab(path.name))

    (explorer := page.locator(".explorer")).scroll_into_view_if_needed()
    picture, times = explorer.locator("img"), []
    for label, kind, value in MOVES[paper]:
        control = explorer.locator(".widget-inline-hbox").filter(has=page.get_by_text(label, exact=True))
        before, started = picture.get_attribute("src"), time.perf_counter()
        if kind == "option":
            control.locator("select").select_option(index=value)
        elif kind == "key":
            control.get_by_role("slider").press(value)
        else:
            control.locator("input").fill(value)
            control.locator("input").press("Enter")
        changed = "([image, before]) => image.src != before && image.complete && image.naturalWidth"
        page.wait_for_function(changed, arg=[picture.element_handle(), before])
        times.append(round(time.perf_counter() - started, 2))
    print(f"{paper} answered in {times} seconds")
    assert max(times) < 1
