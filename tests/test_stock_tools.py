"""Papermill, nbdev and IPython as they come, on a copy of the project. The guide's page is run as it is written."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from code_blocks import blocks

from omni_nb import read_report

pytestmark = pytest.mark.long
BIN = Path(sys.executable).parent
PAGE = Path(__file__).parent.parent / "nbs/guide/changing.ipynb"
GIT = "git -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false -c core.compression=0"
STUDY = "papermill nbs/02_offloading.ipynb ran.ipynb --no-progress-bar"


@pytest.fixture(scope="module")
def committed(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    shutil.copytree(
        root, folder, ignore=shutil.ignore_patterns(".*", "_proc", "_docs", "__pycache__"), dirs_exist_ok=True
    )
    shutil.copy(root / ".gitignore", folder)
    subprocess.run(f"git init -q && git add . && {GIT} commit -qm test", shell=True, cwd=folder, check=True)
    return folder


@pytest.fixture
def project(committed):
    """The copy, with nothing changed."""
    subprocess.run("git checkout -q . && git clean -qfdx -e __pycache__", shell=True, cwd=committed, check=True)
    return committed


@pytest.fixture
def run(project):
    def in_project(command, code=0, **more):
        variables = {"PYTHONPATH": str(project), "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | more
        done = subprocess.run(
            ["sh", "-ec", command], cwd=project, env=os.environ | variables, capture_output=True, text=True
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout + done.stderr

    return in_project


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def test_papermill_and_the_command_give_the_same_report(project, run):
    small = "-p sessions 3 -p trials 5 -p latex false"
    run(f"{STUDY} {small} -p out plain")
    run(f"omni-nb reproduce offloading {small} --out ours")
    plain, ours = read_report(project / "plain"), read_report(project / "ours/offloading")
    assert {"sessions": 3, "trials": 5, "latex": False}.items() <= plain.manifest["parameters"].items()
    assert set(plain.claims["verdict"]) == {"not testable"} and not list(plain.folder.rglob("*.tex"))
    assert plain.manifest["edited"] is False and plain.manifest["commit"] == run("git rev-parse HEAD").strip()
    del ours.manifest["outputs"]["notebook.ipynb"]
    assert plain.manifest | {"seconds": 0} == ours.manifest | {"seconds": 0}  # with the hash of every file


def test_papermill_applies_the_profile_and_refuses_a_misspelt_name(run, server):
    assert "Could not download transcripts/" in run(f"{STUDY} -p profile public", 1, OMNI_NB_MIRROR=server.url)
    assert "Did you mean 'seed'" in run(f"{STUDY} -p sead 7", 1)


def test_the_guide_s_loop(project, run):
    look, before, after, compare, verify, cite = blocks("sh", PAGE)
    assert "trials: int (default 400)" in run(look)
    run(before)

    edit(project / "nbs/offloading/method/06_offline.ipynb", "COARSE = 62", "COARSE = 124")
    assert "06_offline.ipynb', so that code would not run" in run("omni-nb verify offloading", 2)
    assert "nbdev-export" in run(STUDY, 1)
    run(after)
    assert read_report(project / "runs/after").manifest["commit"].endswith("-dirty")
    assert "examples: example_delegates.jsonl: low" in run(compare, 1)
    assert (project / "runs/changes/report.html").is_file()
    assert "examples: example_delegates.jsonl: low" in run(verify, 1)

    (project / "sweep.py").write_text(
        blocks("python", PAGE)[0].replace("range(3)", "range(2)") + "print(sweep.to_csv())"
    )
    assert "runs/seeds/1,reproduce offloading,quick,1," in run("python sweep.py")
    run(cite)
    if shutil.which("pdflatex"):
        preamble, body = blocks("latex", PAGE)
        document = f"\\documentclass{{article}}\n{preamble}\\begin{{document}}\n{body}\\end{{document}}"
        (project / "runs/paper.tex").write_text(document)
        run("cd runs && pdflatex -interaction=nonstopmode paper.tex")


def test_an_edited_study_is_not_passed_off_as_the_commit_s(project, run):
    edit(project / "nbs/02_offloading.ipynb", '"execution_count": null', '"execution_count": 1')  # which was only run
    assert "dirty" not in run("python -c 'from omni_nb.core.report.provenance import commit; print(commit())'")
    edit(project / "nbs/02_offloading.ipynb", "0.018 / 2", "0.05 / 2")
    run("omni-nb reproduce offloading --profile smoke --out edited")
    manifest = read_report(project / "edited/offloading").manifest
    assert manifest["edited"] and manifest["commit"].endswith("-dirty")


RELOADING = """
import os, pathlib
from IPython.core.interactiveshell import InteractiveShell

def cell(code):
    result = InteractiveShell.instance().run_cell(code)
    result.raise_error()
    return result.result

cell("%load_ext autoreload\\n%autoreload 2")
cell("from omni_nb.core.run.parallel import run_tasks; from omni_nb.core import seeds")
path = pathlib.Path("omni_nb/core/seeds.py")
for jobs, (old, new) in enumerate([("spawn(count)", "spawn(count + 1)"), ("count + 1", "count + 2")], 1):
    task = f"len(run_tasks(seeds.spawn_seeds, [(0, {jobs})] * 2, jobs={jobs})[0])"
    before = cell(task)
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, (0, path.stat().st_mtime + 9 * jobs))
    assert cell(task) == before + 1
"""


def test_under_autoreload_an_edit_gives_the_new_result(project, run, tmp_path):
    """`keep` leaves finished work behind, as an interruption does."""
    (project / "reloading.py").write_text(RELOADING)
    run("python reloading.py", OMNI_NB_STATE="keep", OMNI_NB_CACHE=str(tmp_path), IPYTHONDIR=str(tmp_path))


def test_finished_work_outlives_a_change_to_another_paper(project, run):
    code = "from omni_nb.core.run.state import *; from omni_nb.offloading.experiments.design import *"
    keys = [run(f"python -c '{code}; print(task_keys(detection_rates, [(0, 0.5, 5, 0)]))'")]
    for module in ("ogbench/api/figures.py", "offloading/method/inference.py", "core/stats.py"):
        with (project / "omni_nb" / module).open("a") as file:
            file.write("# A comment.\n")
        keys.append(run(f"python -c '{code}; print(task_keys(detection_rates, [(0, 0.5, 5, 0)]))'"))
    assert keys[0] == keys[1] and len(set(keys)) == 3


def test_nbdev_s_own_commands_change_nothing(project, run):
    """These are the steps of `nbdev-prepare`, but for running every notebook."""
    pictures = [
        output.metadata["image/png"]
        for cell in nbformat.read(project / "nbs/index.ipynb", 4).cells
        for output in cell.get("outputs", [])
        if "image/png" in output.get("data", {})
    ]
    assert pictures and all(each["width"] and each["alt"] for each in pictures)
    run(
        "touch nbs/index.ipynb; nbdev-export; nbdev-clean; nbdev-readme; nbdev-contributing",
        JUPYTER_DATA_DIR=str(project / ".git"),
    )
    assert not run("git status --porcelain")
