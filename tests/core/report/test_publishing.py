"""A full disk or a killed run leaves the earlier report."""

import subprocess

import pytest

from omni_nb.core.report.publishing import claiming
from omni_nb.core.report.report import Report


def test_a_disk_that_fills_leaves_the_earlier_report(program, tmp_path):
    resource = pytest.importorskip("resource")
    Report("Earlier", command="offloading score").write(tmp_path / "out")
    (tmp_path / "steps.csv").write_text("actor,counterfactual_steps\nai,3\n")
    before = sorted(tmp_path.rglob("*"))
    done = subprocess.run(
        [program, "offloading", "score", "steps.csv", "--out", "out"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)),  # the system refuses longer files
    )
    assert done.returncode == 1 and "Could not write" in done.stderr and "Traceback" not in done.stderr
    assert sorted(tmp_path.rglob("*")) == before and "Earlier" in (tmp_path / "out/manifest.json").read_text()


def test_a_run_killed_between_the_renames_is_repaired(tmp_path):
    Report("Earlier").write(tmp_path / "out")
    (tmp_path / "out/mine.txt").write_text("notes")
    (left := tmp_path / ".out.omni_nb-killed").mkdir()
    (left / "lock").touch()
    (tmp_path / "out").rename(left / "earlier")
    with claiming(tmp_path / "out", ""):
        assert (tmp_path / "out/mine.txt").read_text() == "notes" and not left.exists()
