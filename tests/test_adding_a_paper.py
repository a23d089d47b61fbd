"""The example in "Adding a paper" is a whole paper: its five things go into a copy of the project, and nothing else."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from code_blocks import blocks, prose

from omni_nb.core.report.report_json import read_json

pytestmark = pytest.mark.long
BIN = Path(sys.executable).parent


def write_files_of(page, folder):
    """Each heading that is a path starts a file, and each fenced block below it is a cell."""
    parts = re.split(r"^### `(\S+)`\n", prose(page), flags=re.M)[1:]
    for name, text in zip(parts[::2], parts[1::2], strict=True):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        cells = []
        for _, language, source in re.findall(r"^(```+)(python|markdown)\n(.*?)\n\1$", text, re.M | re.S):
            if language == "markdown":
                cells.append(nbformat.v4.new_markdown_cell(source))
            else:
                tags = ["parameters"] if source.startswith("profile:") else []
                cells.append(nbformat.v4.new_code_cell(source, metadata={"tags": tags}))
        if path.suffix == ".ipynb":
            nbformat.write(nbformat.v4.new_notebook(cells=cells), path)
        else:
            path.write_text(cells[0].source + "\n", encoding="utf-8")


@pytest.fixture(scope="module")
def project(root, tmp_path_factory):
    """The copy, after the guide's steps, and a function that runs a command in it."""
    folder = tmp_path_factory.mktemp("project")
    unwanted = shutil.ignore_patterns(".*", "_proc", "_docs", "__pycache__")
    shutil.copytree(root, folder, ignore=unwanted, dirs_exist_ok=True)
    page = root / "nbs/guide/adding_a_paper.ipynb"
    write_files_of(page, folder)
    settings = re.sub(r"(?m)^papers = .*", r"\g<0>, medians", (root / "settings.ini").read_text(encoding="utf-8"))
    (folder / "settings.ini").write_text(f"{settings}\n{blocks('ini', page)[0]}", encoding="utf-8")
    variables = {"PYTHONPATH": str(folder), "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "VENV": str(BIN.parent)}

    def run(command):
        done = subprocess.run(
            ["sh", "-ec", command], cwd=folder, env=os.environ | variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run(blocks("sh", page)[-1])
    return folder, run


def test_the_paper_appears_everywhere(project):
    folder, run = project
    assert "medians" in run("omni-nb --help")
    assert [claim["verdict"] for claim in read_json(folder / "reports/medians/results.json")["claims"]] == ["supported"]
    for name, text in {
        "nbs/index.ipynb": "Does the median beat the mean? | 1 supported",
        "nbs/09_medians.ipynb": "Yes, in simulation: it is nearer by 0.",
        "nbs/sidebar.yml": "guide/medians_results.ipynb",
        "nbs/chapters/medians.md": "medians/00_errors.ipynb",
        "nbs/guide/medians_results.ipynb": "The median is nearer.",
        "nbs/guide/api.ipynb": "## medians.centre",
        "nbs/guide/commands.ipynb": "## medians centre",
        "README.md": "| Yes, in simulation: it is nearer by 0.",
        "tests/surface.txt": "omni_nb.medians.centre(0:values)",
    }.items():
        assert text in (folder / name).read_text(encoding="utf-8"), name


def test_the_checks_and_the_other_tests_still_pass(project):
    """Those, that is, that a new paper could break: the ones that look at every paper, or at this one."""
    folder, run = project
    run("ruff check --no-cache && ruff format --check --no-cache && python tools/check_notebooks.py")
    chosen = "layout or surface or test_tools or readme or medians or index.ipynb or guide/api or guide/commands"
    passed = run(f"pytest tests/test_*.py -m 'not long' -k '{chosen}' -rp")
    for name in ("test_example[omni_nb.medians.Centre]", "test_commands[medians]", "main_job[medians]"):
        assert name in passed
