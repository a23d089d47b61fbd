"""The five measures follow their definitions, and have the properties that those imply."""

from itertools import pairwise
from math import inf

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from omni_nb.trajectories.method.measures import all_pairs, task_preferences
from omni_nb.trajectories.method.runs import as_runs

curves = st.lists(st.tuples(st.integers(1, 9), st.integers(0, 6).map(lambda sixths: sixths / 6)), max_size=5)


def thirds(*times):
    return [(time, number / 3) for number, time in enumerate(times, 1)]


def reach(curve, level):
    return min((time for time, progress in [(0, 0), *curve] if progress >= level), default=inf)


def records(curve):
    """The levels at which a run stands higher than at any earlier time."""
    return {max(progress for when, progress in curve if when <= time) for time, _ in curve} - {0}


def by_definition(a, b, extra=()):
    levels = sorted({0, *records(a), *records(b), *extra})
    order = []
    rpp = ipp = 0
    for low, high in pairwise(levels):
        x, y = (reach(curve, high) for curve in (a, b))
        took_a, took_b = (inf if end == inf else end - reach(curve, low) for curve, end in ((a, x), (b, y)))
        order.append((x < y) - (x > y))
        rpp += (high - low) * order[-1]
        ipp += (high - low) * ((took_a < took_b) - (took_a > took_b))
    best_a, best_b = (max(records(curve), default=0) for curve in (a, b))
    lr = next((each for each in reversed(order) if each), 0)
    return {"sr": (best_a == 1) - (best_b == 1), "pr": best_a - best_b, "lr": lr, "rpp": rpp, "ipp": ipp}


def near(values):
    return pytest.approx(values, abs=1e-9)


def test_rpp_can_favour_a_failure_over_a_success(prefer):
    found = prefer([(2, 0.25), (3, 0.5), (9, 1)], [(1, 0.5), (8, 0.75)])
    assert found == {"sr": 1, "pr": 0.25, "lr": 1, "rpp": -0.5, "ipp": 0}


@given(curves, curves)
def test_the_measures_follow_their_definitions_and_are_antisymmetric(prefer, a, b):
    found = prefer(a, b)
    assert found == near(by_definition(a, b))
    assert found == near({name: -value for name, value in prefer(b, a).items()})
    assert all(abs(value) <= 1 for value in found.values()) and not any(prefer(a, a).values())


@given(curves, curves, curves)
def test_rows_that_set_no_record_and_a_third_system_change_nothing(prefer, a, b, other):
    idle = [(time + 0.5, progress / 2) for time, progress in a] + [(time + 0.25, progress) for time, progress in a]
    assert prefer([*idle, *reversed(a)], b, other) == prefer(a, b)


@given(curves, curves)
def test_each_measure_refines_the_one_before(prefer, a, b):
    found = prefer(a, b)
    assert not found["sr"] or np.sign(found["pr"]) == found["sr"]
    assert not found["pr"] or np.sign(found["pr"]) == found["lr"]
    assert (found["lr"] == 0) == all(reach(a, level / 6) == reach(b, level / 6) for level in range(7))
    assert found["lr"] or not any(found.values())


@given(curves, curves, curves)
def test_lr_is_transitive(prefer, a, b, c):
    first, second = prefer(a, b)["lr"], prefer(b, c)["lr"]
    assert first * second < 0 or prefer(a, c)["lr"] == np.sign(first + second)


def test_rpp_can_cycle(prefer):
    runs = [thirds(1, 5, 9), thirds(2, 6, 7), thirds(3, 4, 8)]
    assert [prefer(a, b)["rpp"] for a, b in pairwise([*runs, runs[0]])] == near([1 / 3] * 3)


@given(curves, curves)
def test_a_run_that_is_never_later_can_lose_only_by_ipp(prefer, b, head_start):
    found = prefer(b + head_start, b)
    assert found["lr"] >= 0 and found["rpp"] >= 0
    assert prefer(thirds(1, 5, 9), thirds(8, 9, 10))["ipp"] == near(-1 / 3)


@given(curves, curves, st.sampled_from([0.1, 1 / 3, 7e-7, 1e9]))
def test_changes_of_clock(prefer, a, b, unit):
    def on(clock, *runs):
        return prefer(*([(clock(time), progress) for time, progress in run] for run in runs))

    found, warped = prefer(a, b), on(np.exp, a, b)
    assert on(lambda time: time * unit, a, b) == found
    assert (warped["lr"], warped["rpp"]) == (found["lr"], found["rpp"])
    assert on(np.square, thirds(1, 4), thirds(5, 7))["ipp"] != prefer(thirds(1, 4), thirds(5, 7))["ipp"]


@given(curves, curves)
def test_extra_levels_would_change_only_ipp(prefer, a, b):
    found, finer = prefer(a, b), by_definition(a, b, extra=np.arange(1, 13) / 12)
    assert (finer["lr"], finer["rpp"]) == near((found["lr"], found["rpp"]))
    assert by_definition([(1, 1)], [(2, 1)], extra=[0.5])["ipp"] != prefer([(1, 1)], [(2, 1)])["ipp"]


@given(st.integers(1, 4), st.integers(1, 4), st.booleans(), st.booleans(), st.floats(0, 1), st.floats(0, 1))
def test_special_cases(prefer, time_a, time_b, a_wins, b_wins, far_a, far_b):
    found = prefer([(time_a, float(a_wins))], [(time_b, float(b_wins))])
    assert found["lr"] == found["rpp"] == found["ipp"]
    found = prefer([(time_a, far_a)], [(time_a, far_b)])
    assert found["rpp"] == near(found["pr"]) and found["ipp"] == near(found["pr"])


@given(st.lists(st.tuples(curves, curves), min_size=2, max_size=5))
def test_leaving_out_one_task_never_reverses_sr_or_lr(prefer, tasks):
    values = pd.DataFrame([prefer(a, b) for a, b in tasks])[["sr", "lr"]]
    assert ((values.sum() - values) * values.sum() >= 0).all(axis=None)


def test_thirds_cancel_however_they_are_written(prefer):
    assert not any(prefer([(1, 0.3333333333333333)], [(1, 1 - 2 / 3)]).values())
    assert prefer([(1, 1 / 3), (4, 2 / 3)], [(2, 1 / 3), (3, 2 / 3)])["rpp"] == 0
    assert prefer([(1, sum([0.1] * 10))], [])["sr"] == 1


def test_times_within_the_margin_tie(prefer):
    assert prefer([(1.0, 1)], [(1.1, 1)], margin=0.1)["rpp"] == 0
    assert prefer([(1.0, 1)], [(1.2, 1)], margin=0.1)["rpp"] == 1
    assert prefer([(1.0, 1)], [], margin=1e9)["rpp"] == 1


def test_trials_are_averaged_over_all_pairs_of_runs():
    rows = [("a", 1, 1, 1), ("a", 2, 5, 1), ("b", 1, 3, 1), ("b", 2, 9, 0), ("b", 3, np.nan, 1), ("b", 4, 1, np.nan)]
    runs = as_runs(pd.DataFrame(rows, columns=["system", "trial", "time", "progress"]).assign(task=""))
    assert task_preferences(runs, all_pairs(runs)).ravel() == near([1 / 3, 1 / 3, 0.5, 0.5, 0.5])
