"""`read_report` and `runs`."""

import inspect
import json
import shutil
import subprocess

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from omni_nb import InputError, read_report, runs
from omni_nb.core.io.spreadsheets import csv_table, csv_text
from omni_nb.core.report.redrawing import drawing_function


def test_a_report_gives_its_tables_claims_and_manifest(race):
    folder = race("a", drawn=True)
    (folder / "tables/mine.csv").write_text("not ours")
    for given_as in (folder, str(folder), folder / "report.html"):
        report = read_report(given_as)
        assert list(report.tables) == list(report.figures) == ["times"]
    assert report.tables["times"]["gain"].tolist() == [0.5, 0.2]
    assert report.claims.loc["lead", ["ours", "verdict"]].tolist() == [0.5, "supported"]
    assert report.metrics.to_dict() == {"claim.lead": 0.5} and report.manifest["parameters"] == {"seed": 0}


def test_the_first_release_s_report_opens(root):
    report = read_report(root / "tests/formats/report-1")
    assert report.tables["sizes"]["size"].tolist() == [5] and report.claims["verdict"].tolist() == ["supported"]
    assert not report.altered and runs(report.folder)["toy.size"].tolist() == [5]


def test_every_stored_recipe_can_still_be_drawn(root):
    """A manifest names a figure's function and options, so those are part of the format."""
    for recipe in json.loads((root / "tests/formats/recipes-1/recipes.json").read_text()):
        inspect.signature(drawing_function(recipe["function"])).bind(*recipe["tables"], **recipe["options"])


@given(st.lists(st.sampled_from(["NaN", "None", "NA", "007", "=1+1", "-ve", "a\r\nb", " x", "1e5", "é"]), min_size=1))
def test_text_comes_back_as_it_was(cells):
    table = pd.DataFrame({"text": cells, "count": len(cells), "share": 0.25, "kept": True})
    pd.testing.assert_frame_equal(csv_table(csv_text(table)), table)


def test_a_sweep_is_one_call(race, tmp_path):
    for seed, lead in enumerate([0.5, -0.5]):
        race(f"sweep/{seed}", lead, parameters={"seed": seed, "sizes": [1, 2]})
    sweep = runs(tmp_path / "sweep")
    assert sweep[["seed", "claim.lead", "verdict.lead"]].to_numpy().tolist() == [
        [0, 0.5, "supported"],
        [1, -0.5, "contradicted"],
    ]
    assert sweep.groupby("sizes").size().tolist() == [2]
    assert sweep.equals(runs(tmp_path / "sweep/0", tmp_path / "sweep/1"))
    assert sweep.equals(runs(sorted(tmp_path.glob("sweep/*"))))


def test_what_is_no_report_is_refused_with_the_cause(race, tmp_path):
    folder = race("sweep/0")
    with pytest.raises(InputError, match="Name one.*sweep/0"):
        read_report(tmp_path / "sweep")
    with pytest.raises(InputError, match="no report in"):
        runs(tmp_path / "missing")
    (folder / "results.json").write_text('{"format": 1, "metrics": [], "claims": 3}')
    with pytest.raises(InputError, match="results.json"):
        read_report(folder)


def test_windows_line_ends_are_no_edit(race, cli):
    folder = race("a")
    copy = shutil.copytree(folder, folder.with_name("b"))
    for path in [*copy.glob("*.json"), *copy.glob("tables/*")]:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert not read_report(copy).altered and "The runs agree" in cli("diff", folder, copy).stdout
    race("b")  # so it may be replaced
    (copy / "tables/times.csv").write_text("edited")
    assert read_report(copy).altered == ["tables/times.csv"]


def test_a_clone_on_windows_has_the_same_bytes(root, tmp_path):
    shutil.copytree(root / "reports/offloading", tmp_path / "ours/report")
    shutil.copy(root / ".gitattributes", tmp_path / "ours")
    git = "git -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false -c core.autocrlf=true".split()
    for step in ("init", "add .", "commit -m test", "clone . ../theirs"):
        subprocess.run([*git, *step.split()], cwd=tmp_path / "ours", check=True, capture_output=True)
    for name in ("results.json", "tables/design.csv", "figures/design.png"):
        assert (tmp_path / "theirs/report" / name).read_bytes() == (tmp_path / "ours/report" / name).read_bytes()
