"""`diff`."""

import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from omni_nb import diff, read_report
from omni_nb.core.report.tolerances import Tolerance
from omni_nb.core.stored.checks import cell_checks


def failures(first, second):
    return diff(first, second).table.query("not agrees")["name"].tolist()


def test_other_parameters_are_listed_and_only_results_decide(race, cli):
    done = cli("diff", race("a"), race("b", 0.52, columns={"low": [0.405, 0.1]}, parameters={"seed": 1}))
    assert "The runs agree" in done.stdout
    assert all(name in done.stdout for name in ("seed", "claim.lead", "times: hare: low"))


@pytest.mark.parametrize(
    "columns, failed",
    [
        ({"low": [0.3, 0.1]}, ["times: hare: low"]),
        ({"low": [None, 0.1]}, ["times: hare: low"]),
        ({"low": ["n/a", 0.1]}, ["times: hare: low"]),
        ({"method": ["hare", "fox"]}, ["times: the row fox", "times: the row tortoise"]),
        ({"weight": [2, 9]}, ["times: the column weight"]),
    ],
)
def test_a_change_in_a_table_alone_fails(race, cli, columns, failed):
    first, second = race("a"), race("b", columns=columns)
    assert failures(first, second) == failed
    assert failed[0] in cli("diff", first, second, code=1).stdout


def test_a_missing_table_fails(race):
    second = race("b")
    (second / "tables/times.csv").unlink()
    assert failures(race("a"), second) == ["times"]


def test_a_verdict_may_tip_within_tolerance_and_no_further(race):
    near = diff(race("a", 0.11), race("b", 0.09))
    assert near.agree and "tipped from supported to inconclusive" in near.answer[0]
    assert "claim.lead.verdict" in failures(race("a", 0.2), race("b", 0.09))
    edited = race("c")
    (edited / "results.json").write_text((edited / "results.json").read_text().replace('"supported"', '"inconclusive"'))
    assert failures(edited, race("d")) == ["claim.lead.verdict"]


def test_the_second_report_s_tolerances_count(race):
    lax = race("lax", columns={"low": [0.0, 0.1]}, table_tolerances={"times": Tolerance(9)})
    assert diff(race("a"), lax).agree and not diff(lax, race("a")).agree


@given(st.integers(0, 10), st.randoms())
def test_rows_may_change_places_and_a_share_may_stray(strays, random):
    first = pd.DataFrame({"fold": range(10), "score": 0.5, "minutes": 1.0})
    second = first.assign(score=[0.9] * strays + [0.51] * (10 - strays), minutes=7.0)
    second = second.iloc[random.sample(range(10), 10)]
    tolerance = Tolerance(0.02, strays=0.2, free=["minutes"], by=["fold"])
    assert all(check.agrees for check in cell_checks("folds", first, second, tolerance)) == (strays <= 2)


def test_the_page_shows_changed_figures_side_by_side(race, cli, tmp_path):
    first = race("a", drawn=True)
    cli("diff", first, race("same", drawn=True), "--out", "none")
    assert "<img" not in (tmp_path / "none/report.html").read_text()
    second = race("b", drawn=True, columns={"method": ["<b>hare", "tortoise"]})
    cli("diff", first, second, "--out", "changes", code=1)
    page = (tmp_path / "changes/report.html").read_text()
    assert page.count("<img") == 2 and "&lt;b&gt;hare" in page and "<b>hare" not in page
    assert len(read_report(tmp_path / "changes").tables["table"]) == 2


def test_a_private_report_s_ids_stay_off_the_page(race, tmp_path):
    first = race("a", private=True, columns={"method": ["P-17", "P-23"]})
    second = race("b", private=True, columns={"method": ["P-17", "P-99"], "low": [0.0, 0.1]})
    diff(first, second).save(tmp_path / "out")
    assert all("P-" not in (tmp_path / "out" / name).read_text() for name in ("report.html", "tables/../results.json"))
    assert "P-17" not in json.dumps(read_report(tmp_path / "out").manifest)
    assert (tmp_path / "out/tables/cell.csv").stat().st_mode & 0o077 == 0


def test_the_first_release_s_report_can_be_compared(root, cli):
    old = root / "tests/formats/report-1"
    assert "9 of 9 checks agree" in cli("diff", old, old).stdout


def test_bad_usage_is_no_disagreement(race, cli):
    first = race("a")
    assert "same command" in cli("diff", first, race("b", title="A walk", command="walk"), code=2).stderr
    assert "Cannot read" in cli("diff", first, "missing", code=2).stderr
    assert "Name another folder" in cli("diff", first, first, "--out", first, code=2).stderr
