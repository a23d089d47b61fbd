"""Tests, intervals, ranks, and the measures of a measure."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from omni_nb.core.sign_flips import sign_flip_p
from omni_nb.trajectories.experiments.criteria import grid_runs
from omni_nb.trajectories.experiments.nulls import false_alarms
from omni_nb.trajectories.method import analysis
from omni_nb.trajectories.method.measures import all_pairs
from omni_nb.trajectories.method.significance import adjusted, mean_with_interval
from omni_nb.trajectories.method.subsets import stability, system_scores


def test_p_values_agree_with_the_exact_test():
    values = np.random.default_rng(0).choice([-1, -1 / 3, 0, 1 / 3, 2 / 3, 1], (20, 10))
    exact = [stats.permutation_test((row,), np.mean, permutation_type="samples").pvalue for row in values]
    assert sign_flip_p(values, 0) == pytest.approx(exact, abs=0.015)


def test_a_p_value_below_the_draws_is_never_below_the_exact_one():
    wins = np.arange(60, 101)
    p = sign_flip_p(np.where(np.arange(100) < wins[:, None], 1.0, -1.0), 0)
    beyond = p < 1e-4
    assert beyond.sum() > 20 and (p[beyond] >= 2 * stats.binom.sf(wins[beyond] - 1, 100, 0.5)).all()


def test_false_alarms_lie_between_3_5_and_6_5_percent():
    rates = false_alarms(grid_runs(tasks=400, limit=2, seed=0), shuffles=100, seed=0).mean()
    assert rates.between(0.035, 0.065).all(), rates


@pytest.mark.parametrize(("ours", "theirs"), [("bh", "fdr_bh"), ("holm", "holm")])
def test_corrections_agree_with_statsmodels(ours, theirs):
    p = np.random.default_rng(0).random(30) ** 4
    assert adjusted(np.append(p, np.nan), ours)[:-1] == pytest.approx(multipletests(p, method=theirs)[1])


def test_intervals_are_students_and_never_of_no_width():
    row = np.random.default_rng(0).uniform(-1, 1, 30)
    found = mean_with_interval(np.array([[*row, np.nan], [1] * 3 + [np.nan] * 28]))
    assert (found["low"][0], found["high"][0]) == pytest.approx(stats.ttest_1samp(row, 0).confidence_interval())
    assert found["low"][1] < 0 and found["high"][1] == 1


def test_stability_is_kendalls_tau_b():
    pairs = np.column_stack(np.triu_indices(6, 1))
    halves = np.random.default_rng(0).integers(-1, 2, (len(pairs), 2, 20)).astype(float)
    scores = system_scores(halves, pairs, 6)
    expected = np.mean([stats.kendalltau(*scores[:, :, split].T).statistic for split in range(20)])
    assert stability(halves, pairs, 6) == pytest.approx(expected)


def test_blocks_and_jobs_change_nothing_and_ranks_hold_the_truth(monkeypatch):
    runs = grid_runs(tasks=60, limit=2, seed=0)
    whole = analysis.analyse(runs)
    monkeypatch.setattr(analysis, "BLOCK", 20_000)
    in_blocks = analysis.analyse(runs, jobs=1)
    for name, table in vars(whole).items():
        pd.testing.assert_frame_equal(table, getattr(in_blocks, name))
    assert len(whole.pairs) == 5 * len(all_pairs(runs))
    assert whole.systems.groupby("measure")["score"].sum().abs().max() < 1e-9
    truth = whole.systems["system"].str.partition("%")[0].astype(int) // 5
    assert truth.between(whole.systems["rank_low"], whole.systems["rank_high"]).all()
    assert (whole.systems["rank_high"] - whole.systems["rank_low"]).mean() < 4
