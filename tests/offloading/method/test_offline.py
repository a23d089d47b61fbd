"""The offline count, through real files."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from omni_nb.offloading import score
from omni_nb.offloading.data.writers import Exchange, as_claude_code
from omni_nb.offloading.experiments.validity import score_lines
from omni_nb.offloading.method.calibration import CALIBRATED


def test_the_rule_s_count_by_hand(save):
    calls = (
        ("read", "a", ""),
        ("edit", "a", "x" * 279),
        ("edit", "b", "y"),
        ("refused", "c", "z" * 999),
        ("run", "ls", ""),
    )
    scores = score(save(as_claude_code([Exchange("Go", "word " * 30, calls), Exchange("ls")])), step_size=28)
    row, m = scores.table.iloc[0], 2 + (1 + 1 + 10 + 1 + 0 + 1 + 1)
    assert (row["observed_steps"], row["counterfactual_steps"], row["score"]) == (3, m, (m - 3) / m)
    assert row[["counterfactual_low", "counterfactual_high"]].tolist() == pytest.approx(
        [7 + 280 / 62, 7 + 280 / 12], abs=0.01
    )
    assert scores.sensitivity.set_index(["assumption", "value"])["score"]["step_size", 2] == (12 - 3) / 12


def test_the_calibrated_count_by_hand(save):
    calls = (("edit", "a", "x" * 99), ("edit", "b", "y" * 1031), ("run", "ls", ""))
    scores = score(save(as_claude_code([Exchange("Go", "Done.", calls)])))
    short, long = 0.3126 * 100**0.63, 2 * 0.3126 * 516**0.63
    m = 2 + short + long + 1
    row = scores.table.iloc[0]
    assert row[["counterfactual_steps", "extrapolated_share", "log_ratio", "assumed_steps"]].tolist() == pytest.approx(
        [m, long / m, math.log(m / 2), 1], abs=0.005
    )
    assert row["estimator"] in scores.answer[-1] and f"{long / m:.0%} are extrapolated" in scores.answer[-1]


@given(st.floats(0, 1e5), st.floats(0, 1e3))
def test_more_code_never_takes_fewer_steps(characters, more):
    assert CALIBRATED.steps(characters) <= CALIBRATED.steps(characters + more) + 1e-9


def test_edited_counts_hold_under_another_estimator(examples):
    path = examples / "example_delegates.jsonl"
    steps = score(path, step_size=28).steps
    steps.loc[1, "counterfactual_steps"] = 6
    expected = score(path).steps["counterfactual_steps"].tolist()
    assert expected != score(path, step_size=28).steps["counterfactual_steps"].tolist()
    assert score(path, corrections=steps).steps["counterfactual_steps"].tolist() == [1, 6, *expected[2:]]


CALLS = st.tuples(st.sampled_from(["read", "run", "edit"]), st.just("a.py"), st.text("ab\n ", max_size=80))


@given(st.lists(st.lists(CALLS, max_size=3), min_size=1, max_size=3), st.text("cd\n", min_size=1, max_size=200))
def test_kept_work_raises_the_score_and_refused_work_does_not(turns, code):
    def session(*more):
        return as_claude_code([Exchange("Go", "Done.", (*calls, *more)) for calls in turns])

    scores = score_lines({"a": session(), "b": session(("refused", "b", code)), "c": session(("edit", "b", code))})
    plain, refused, kept = scores.table["score"]
    assert 0 <= plain == refused < kept < 1
    parts = scores.breakdown.groupby(["by", "source"])["part_of_score"].sum()
    assert parts.tolist() == pytest.approx([plain, refused, kept] * 2)
