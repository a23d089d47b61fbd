"""In a real JupyterLab, a study opens with its verdict, its explorer runs alone, and saving changes nothing."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect

from omni_nb.core.report.claims import tally
from omni_nb.core.run.copies import copy_notebooks
from omni_nb.core.run.settings import load_settings
from omni_nb.core.run.shipped_report import fullest_report

SETTINGS = load_settings()
PAPERS = SETTINGS.names("papers")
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
    "trajectories": [("Run a, subgoal 1", "key", "ArrowRight"), ("Run b, subgoal 3", "key", "ArrowLeft")],
    "omnimembench": [("Question", "option", 2), ("Entries", "key", "ArrowRight"), ("Conversation", "option", 1)],
    "rl4f": [("Centre, keV", "key", "ArrowRight"), ("Peaking", "key", "ArrowLeft"), ("Second", "option", 2)],
    "omnitom": [("Sentence", "key", "ArrowLeft"), ("Story", "option", 2), ("Deepest order", "key", "ArrowRight")],
    "omnimechanism": [("Cost of asking", "key", "ArrowRight"), ("Loss for missing A", "key", "ArrowRight")],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, root):
    """A package's copies of the notebooks in papers/, and one of a checkout's in nbs/."""
    folder = tmp_path_factory.mktemp("lab")
    copy_notebooks(folder / "papers")
    (folder / "nbs").mkdir()
    shutil.copy(root / "nbs/index.ipynb", folder / "nbs")
    return folder


@pytest.fixture(scope="module")
def server(folder, root):
    """Started as `make lab` does. Gives the address of a notebook, in a workspace of its own."""
    for plugin, preferences in PREFERENCES.items():
        (path := folder / f"settings/@jupyterlab/{plugin}.jupyterlab-settings").parent.mkdir(parents=True)
        path.write_text(json.dumps(preferences))
    folders = {
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "spaces",
        "JUPYTER_RUNTIME_DIR": "run",
    }
    token = secrets.token_hex()
    environment = os.environ | {name: str(folder / each) for name, each in folders.items()} | {"JUPYTER_TOKEN": token}
    options = "--no-browser --allow-root --ip 127.0.0.1 --LabApp.extension_manager=readonly".split()
    command = [sys.executable, "-m", "jupyterlab", *options, "--config", root / "tools/lab_config.py"]
    with subprocess.Popen(command, cwd=folder, env=environment) as process:
        while not list(folder.glob("run/jpserver-*-open.html")):
            assert process.poll() is None, "JupyterLab did not start"
            time.sleep(0.2)
        address = json.loads(next(folder.glob("run/jpserver-*.json")).read_text())["url"]
        time.sleep(1)
        yield lambda name: f"{address}lab/workspaces/w{secrets.token_hex(4)}/tree/{name}?token={token}"
        process.terminate()


@pytest.fixture
def lab(server, page):
    """Open a notebook, and wait for its kernel."""

    def open_notebook(name):
        page.goto(server(name))
        expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle", timeout=120_000)

    return open_notebook


def run_all(page):
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    prompts = page.locator(".jp-CodeCell .jp-InputPrompt")
    expect(prompts.first).to_have_text("[1]:", timeout=30_000)
    expect(prompts.filter(has_text="*")).to_have_count(0, timeout=3_600_000)
    expect(prompts.last).to_have_text(f"[{prompts.count()}]:")  # an error would have stopped the rest
    expect(page.locator("[data-mime-type='application/vnd.jupyter.error']")).to_have_count(0)


def run_alone(page, cell):
    """Lab drops a request that comes before the notebook has its kernel, so ask until it is taken."""
    for _ in range(120):
        cell.locator(".cm-content").first.click()
        page.keyboard.press("Control+Enter")
        page.wait_for_timeout(1000)
        if re.search(r"[*\d]", cell.locator(".jp-InputPrompt").inner_text()):
            return
    pytest.fail("The cell never ran")


def move_the_controls(page, paper):
    """Each move must draw another picture."""
    explorer = page.locator(".explorer")
    expect(explorer.locator(".widget-inline-hbox").first).to_be_visible(timeout=180_000)
    picture = explorer.locator("img")
    for label, kind, value in MOVES.get(paper, []):
        control = explorer.locator(".widget-inline-hbox").filter(has=page.get_by_text(label, exact=True))
        before = picture.get_attribute("src")
        if kind == "option":
            control.locator("select").select_option(index=value)
        elif kind == "key":
            control.get_by_role("slider").press(value)
        else:
            control.locator("input").fill(value)
            control.locator("input").press("Enter")
        changed = "([image, before]) => image.src != before && image.complete && image.naturalWidth"
        page.wait_for_function(changed, arg=[picture.element_handle(), before])


def words(paper):
    """The start of a paper's answer, which has no Markdown in it."""
    return fullest_report(SETTINGS, paper).answer.split("`")[0]


@pytest.mark.parametrize("paper", PAPERS)
def test_the_index_leads_to_a_study_whose_first_screen_tells_the_same_story(paper, lab, page):
    lab("papers/index.ipynb")
    notebook = page.get_by_role("tabpanel", name="index.ipynb")
    counts = tally(fullest_report(SETTINGS, paper).report.results["claims"])
    row = notebook.locator("tr", has_text=SETTINGS.value(paper, "question")).first
    expect(row).to_contain_text(counts)
    expect(notebook.locator(".jp-RenderedMarkdown p", has_text=words(paper))).to_have_count(1)

    row.get_by_role("link").click()
    notebook = page.get_by_role("tabpanel", name=SETTINGS.notebook(paper).name)
    for text in (words(paper), f"claims and our own: {counts}."):
        expect(notebook.locator(".jp-RenderedMarkdown p", has_text=text)).to_be_in_viewport(ratio=1, timeout=60_000)

    cells = nbformat.read(SETTINGS.notebook(paper), 4).cells
    for place in [place + 1 for place, cell in enumerate(cells) if cell.source.startswith("## Explore")]:
        expect(notebook.locator(".jp-Cell")).to_have_count(len(cells))
        run_alone(page, notebook.locator(".jp-Cell").nth(place))
        move_the_controls(page, paper)
    assert paper not in MOVES or page.locator(".explorer").count()


@pytest.mark.parametrize("name", ["papers/index.ipynb", "nbs/index.ipynb"])
def test_saving_leaves_the_metadata_as_it_was(name, lab, page, folder):
    before = json.loads((folder / name).read_bytes())
    lab(name)
    with page.expect_response(lambda answer: answer.request.method == "PUT" and "/api/contents/" in answer.url):
        page.locator(".jp-NotebookPanel-toolbar [data-command='docmanager:save']").click()
    after = json.loads((folder / name).read_bytes())
    assert after["metadata"] == before["metadata"]
    assert [cell["metadata"] for cell in after["cells"]] == [cell["metadata"] for cell in before["cells"]]


@pytest.mark.long
@pytest.mark.parametrize("paper", PAPERS)
def test_a_study_runs_from_the_top(paper, lab, page, folder):
    notebook = nbformat.read(SETTINGS.notebook(paper), 4)
    cell = next(cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", []))
    cell.source = cell.source.replace('"quick"', repr(PROFILE), 1)
    nbformat.write(notebook, folder / f"papers/{paper}.ipynb")
    lab(f"papers/{paper}.ipynb")
    run_all(page)
    if paper in MOVES:
        move_the_controls(page, paper)
