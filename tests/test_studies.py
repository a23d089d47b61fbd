"""Each paper's study runs, as `reproduce` and `verify` run it."""

import json

import pytest

from omni_nb.core.report.report_json import read_json
from omni_nb.core.run.settings import load_settings

SETTINGS = load_settings()
PAPERS = SETTINGS.names("papers")


@pytest.mark.parametrize("paper", PAPERS)
def test_smoke_profile_gives_a_whole_report_and_the_same_numbers_again(paper, cli, tmp_path):
    done = cli("reproduce", paper, "--profile", "smoke")
    report = tmp_path / "reports" / "smoke" / paper
    results = read_json(report / "results.json")
    manifest = read_json(report / "manifest.json")
    assert {claim["verdict"] for claim in results["claims"]} == {"not testable"}
    assert all(claim["id"] in done.stdout for claim in results["claims"])
    assert "100%" in done.stderr or paper not in PAPERS[:4]  # those that take minutes show their progress
    assert results["metrics"] and results["metrics"].keys() == results["tolerances"].keys()
    assert {"report.html", "notebook.ipynb", "results.json"} < manifest["outputs"].keys()
    assert str(tmp_path) not in json.dumps(manifest)
    assert all("recipe" in section for section in manifest["sections"].values() if "headline" in section)

    again = cli("verify", paper, "--profile", "smoke", "--out", "rerun")
    assert "checks agree" in again.stdout and "largest gap" not in again.stdout
    assert read_json(tmp_path / "rerun" / paper / "results.json") == results


@pytest.mark.parametrize("paper", PAPERS)
def test_a_notebook_run_by_hand_is_the_quick_profile(paper):
    """So no profile overrides a reader's edit of the defaults."""
    assert SETTINGS.parameters(paper, "quick", {}) == {"profile": "quick"}


@pytest.mark.parametrize("out", ["reports", "reports/offloading"])
def test_a_rerun_is_never_kept_over_the_report_that_it_checks(out, cli):
    assert "would change" in cli("verify", "offloading", "--out", out, code=2).stderr
