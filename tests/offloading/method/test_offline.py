"""The offline count, through real files."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from omni_nb.offloading.data.writers import Exchange, as_claude_code
from omni_nb.offloading.experiments.validity import score_lines


def test_the_offline_count_by_hand():
    calls = (
        ("read", "a", ""),
        ("edit", "a", "x" * 279),
        ("edit", "b", "y"),
        ("refused", "c", "z" * 999),
        ("run", "ls", ""),
    )
    scores = score_lines({"a": as_claude_code([Exchange("Go", "word " * 30, calls), Exchange("ls")])})
    row, m = scores.table.iloc[0], 2 + (1 + 1 + 10 + 1 + 0 + 1 + 1)
    assert (row["observed_steps"], row["counterfactual_steps"], row["score"]) == (3, m, (m - 3) / m)
    assert row[["counterfactual_low", "counterfactual_high"]].tolist() == pytest.approx(
        [7 + 280 / 62, 7 + 280 / 12], abs=0.01
    )
    assert scores.sensitivity.set_index(["assumption", "value"])["score"]["step_size", 2] == (12 - 3) / 12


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
