"""`reproduce` and `verify`, through the command, on a toy paper."""

import json
import os
import shutil
import signal
import subprocess

import nbformat
import pytest

PARAMETERS = """
profile: str = "quick"
seed: int = 0
out: str = ""
data_dir: str = ""
jobs: int = 0
latex: bool = False
size: int = 1
fate: str = "fine"
"""
BODY = """
import os, sys, time
from omni_nb import InputError

print("working", flush=True)
if fate == "slow": time.sleep(999)
if fate == "crash": 1 / 0
if fate == "quit": sys.exit(0)
if fate == "die": os._exit(1)
if fate == "refuse": raise InputError("That file is empty.")
if fate == "old_module": from omni_nb.core.claims import Claim
if fate == "old_name": from omni_nb.core.errors import gone

import pandas as pd
from omni_nb.core.report.claims import Claim, Rule
from omni_nb.core.report.page import Section
from omni_nb.core.report.report import Report

report = Report("Toy", inputs={"data": {"variant": fate, "sha256": "0" if fate == "fine" else "1"}})
report.record("toy", {"size": size, "seed": seed}, 0.1)
report.claims = [Claim("big", "It is big.", Rule("Size", above=2), "None.").measured(size, size - 1, size + 1)]
report.add(Section("sizes", "Sizes", "", pd.DataFrame({"size": [size]})))
report.write(out, latex)
"""
SETTINGS = """
[omni_nb]
papers = toy
profiles = quick, large
seed = 7
reports = found
[toy]
notebook = {toy}.ipynb
[toy.quick]
size = 5
[toy.large]
size = 50
"""


@pytest.fixture(autouse=True)
def toy(tmp_path):
    cells = [nbformat.v4.new_code_cell(PARAMETERS, metadata={"tags": ["parameters"]}), nbformat.v4.new_code_cell(BODY)]
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"language_info": {"name": "python"}})
    nbformat.write(notebook, tmp_path / "{toy}.ipynb")
    (tmp_path / "settings.ini").write_text(SETTINGS)


@pytest.fixture
def earlier(root, tmp_path):
    """The toy paper's report, as the first release wrote it."""
    return shutil.copytree(root / "tests/formats/report-1", tmp_path / "found/toy")


def snapshot(folder):
    return {path: path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}


def test_settings_and_flags_reach_the_notebook(cli, tmp_path):
    assert "supported" in cli("reproduce", "--profile", "large", "--latex").stdout
    assert json.loads((tmp_path / "found/large/toy/results.json").read_text())["metrics"] == {
        "toy.size": 50,
        "toy.seed": 7,
    }
    assert (tmp_path / "found/large/toy/tables/sizes.tex").exists()
    assert "contradicted" in cli("reproduce", "toy", "-p", "size", "-3", "--seed", 0, "--out", "a {b}").stdout
    assert json.loads((tmp_path / "a {b}/toy/results.json").read_text())["metrics"] == {"toy.size": -3, "toy.seed": 0}


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["toi"], "Choose from: toy"),
        (["--profile", "huge"], "Choose from: quick, large"),
        (["-p", "sise", "2"], "Did you mean 'size'? Choose from: seed, data_dir, jobs, latex, size, fate"),
        (["-p", "size", "many"], "whole number"),
        (["-p", "size"], "a name and a value"),
        (["--out", "settings.ini"], "is a file"),
    ],
)
def test_bad_usage_lists_what_is_valid(cli, arguments, message):
    assert message in cli("reproduce", *arguments, code=2).stderr


@pytest.mark.parametrize(
    "fate, code, message",
    [
        ("crash", 1, "ZeroDivisionError"),
        ("quit", 1, "without writing"),
        ("die", 1, "died"),
        ("refuse", 2, "is empty"),
        ("old_module", 2, "copy them again"),
        ("old_name", 2, "copy them again"),
    ],
)
def test_a_failed_run_leaves_the_earlier_report(cli, earlier, fate, code, message):
    before = snapshot(earlier.parent)
    assert message in cli("reproduce", "-p", "fate", fate, code=code).stderr
    assert snapshot(earlier.parent) == before


@pytest.mark.long
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_the_earlier_report(program, earlier, tmp_path, stop):
    before = snapshot(earlier.parent)
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    listen = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731 (a background job ignores Ctrl-C)
    with subprocess.Popen(
        [program, "reproduce", "-p", "fate", "slow"], cwd=tmp_path, preexec_fn=listen, **options
    ) as run:
        assert any("working" in line for line in run.stderr)  # progress arrives while the cell still runs
        os.killpg(run.pid, stop)
        assert run.wait(timeout=300) == 130
        last_words = run.stderr.read()
    assert "Interrupted" in last_words and "Traceback" not in last_words
    assert snapshot(earlier.parent) == before


@pytest.mark.parametrize("line", ["import omni_nb.ogbench.study", "from omni_nb.core.report import Report"])
def test_an_old_copy_s_import_gives_that_advice_outside_the_runner_too(line):
    with pytest.raises(ImportError, match="copy them again: omni-nb notebooks"):
        exec(line)


def test_a_rival_kernel_is_ignored(cli, tmp_path):
    (rival := tmp_path / "jupyter/kernels/python3").mkdir(parents=True)
    (rival / "kernel.json").write_text(json.dumps({"argv": ["false"], "display_name": "rival", "language": "python"}))
    done = cli("reproduce", "-p", "fate", "refuse", code=2, JUPYTER_PATH=str(tmp_path / "jupyter"))
    assert "That file is empty" in done.stderr  # so the notebook ran, in a kernel that has the package


def test_verify_accepts_a_format_1_report_and_leaves_it_alone(cli, earlier):
    before = snapshot(earlier.parent)
    assert "9 of 9 checks agree" in cli("verify").stdout
    assert snapshot(earlier.parent) == before


def test_verify_names_every_altered_result(cli, earlier):
    results = json.loads((earlier / "results.json").read_text())
    results["metrics"] |= {"toy.size": 5.2, "toy.seed": 7.05, "toy.invented": 1}
    results["tolerances"]["toy.size"] = 100
    results["claims"][0]["verdict"] = "contradicted"
    (earlier / "results.json").write_text(json.dumps(results))
    (earlier / "tables/sizes.csv").write_text("size\n6\n")
    failures = cli("verify", code=1).stdout.split("\n", 1)[1]
    failures = " ".join(line for line in failures.splitlines() if line.endswith("NO"))
    names = ("toy.size", "toy.invented", "claim.big.verdict", "tables/sizes.csv", "sizes: row 1: size")
    assert all(name in failures for name in names)
    assert "toy.seed" not in failures  # within its tolerance


def test_a_notebook_whose_parameters_have_no_types_is_told_to_be_copied_again(cli, tmp_path):
    path = tmp_path / "{toy}.ipynb"
    path.write_text(path.read_text().replace("profile: str", "profile"))
    assert "copy them again" in cli("reproduce", code=2).stderr


def test_verify_does_not_compare_across_variants(cli, earlier):
    assert "cannot be compared" in cli("verify", "-p", "fate", "other", code=2).stderr


def test_verify_needs_a_report_that_it_can_read(cli, earlier):
    (earlier / "results.json").write_text('{"format": 2}')
    assert "Upgrade" in cli("verify", code=2).stderr
    assert "Cannot read" in cli("verify", "--profile", "large", code=2).stderr
