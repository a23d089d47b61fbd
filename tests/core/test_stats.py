import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from omni_nb.core.stats import Estimate, fold_estimate, holm, judge, largest, pool


def test_nadeau_bengio_on_a_worked_example():
    estimate = fold_estimate([0.1, 0.2, 0.3, 0.4], test_size=25, train_size=75)
    reach = 3.182446 * np.sqrt((1 / 4 + 1 / 3) * (0.05 / 3))
    assert estimate.interval == pytest.approx((0.25 - reach, 0.25 + reach))


def test_agreement_on_a_few_patients_is_not_equivalence():
    findings = [judge({"a": fold_estimate(np.zeros(10), n / 5, 4 * n / 5)}, 0.05)["finding"].item() for n in (20, 200)]
    assert findings == ["inconclusive", "equivalent"]


@pytest.mark.parametrize(
    "mean, error, finding",
    [
        (0.1, 0.02, "better"),
        (-0.1, 0.02, "worse"),
        (0, 0.02, "equivalent"),
        (0.025, 0.014, "inconclusive"),
        (-0.04, 0.04, "no better"),
        (0, 0.04, "inconclusive"),
    ],
)
def test_findings(mean, error, finding):
    assert judge({"a": Estimate(mean, error, 20)}, 0.05)["finding"].item() == finding


def test_holm_corrects_every_kind_of_test():
    lucky, dull = Estimate(0.045, 0.02, 20), Estimate(0, 0.022, 20)
    alone = [judge({"a": each}, 0.05).iloc[0] for each in (lucky, dull)]
    together = judge({"a": lucky, "b": dull, "c": Estimate(0.02, 1, 20)}, 0.05)
    assert [each["finding"] for each in alone] == ["better", "equivalent"]
    assert set(together["finding"]) == {"inconclusive"}
    assert together.loc["a", "p_different"] == pytest.approx(3 * 2 * stats.t.sf(2.25, 20))


def test_pooled_and_largest_intervals_cover_the_truth():
    rng, truths, spreads = np.random.default_rng(0), np.array([0.0, 0.0, 0.3, 0.3]), np.array([1, 2, 1, 3])
    covered = []
    for _ in range(600):
        draws = rng.normal(truths, spreads, size=(6, 4)).T
        estimates = [Estimate(each.mean(), stats.sem(each), 5) for each in draws]
        (low, high), (_, least, most) = pool(estimates).interval, largest(estimates)
        covered.append((low < truths.mean() < high, least < 0.3 < most))
    pooled, best = np.mean(covered, axis=0)
    assert 0.925 < pooled < 0.975 and best > 0.94


@settings(max_examples=15)
@given(st.lists(st.floats(0, 1) | st.sampled_from([0.01, np.nan]), min_size=1, max_size=8))
def test_holm_is_statsmodels(p_values):
    np.testing.assert_array_equal(holm(p_values), multipletests(p_values, method="holm")[1])
