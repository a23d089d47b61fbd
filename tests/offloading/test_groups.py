"""The statistics: against SciPy, and by simulation."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from omni_nb import InputError
from omni_nb.offloading import compare
from omni_nb.offloading.inference import contrast, people_needed, power_of
from omni_nb.offloading.validity import detection, repeated_false_alarms


@pytest.fixture
def people():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"arm": ["long"] * 14 + ["short"] * 10, "score": np.r_[rng.beta(4, 6, 14), rng.beta(3, 2, 10)]}
    )
    return table.assign(survey=rng.integers(1, 8, 24), quiz=5 - 4 * table["score"] + rng.normal(size=24))


def test_against_scipy(people):
    found = compare(people, group="arm", outcome="quiz")
    test, a, b = found.tests.iloc[0], people["score"][14:], people["score"][:14]
    welch = stats.ttest_ind(a, b, equal_var=False)
    pooled = stats.ttest_ind(a, b).statistic * np.sqrt(1 / 10 + 1 / 14)
    assert test[["p", "low", "high"]].tolist() == pytest.approx([welch.pvalue, *welch.confidence_interval()])
    assert test["p_ranks"] == pytest.approx(stats.mannwhitneyu(a, b).pvalue)
    assert test["relative"] == pytest.approx(a.mean() / b.mean() - 1)
    assert test["effect_size"] == pytest.approx(pooled * (1 - 3 / (4 * 24 - 9)))
    for end in (test["relative_low"], test["relative_high"]):  # Fieller's ends are where the t test tips
        assert abs(stats.ttest_ind(a, (1 + end) * b, equal_var=False).statistic) == pytest.approx(
            stats.t.ppf(0.975, welch.df)
        )
    assert found.tests["measure"].tolist() == ["score", "survey"]
    assert found.tests["p_holm"].tolist() == pytest.approx([2 * test["p"], found.tests["p"][1]])
    assert found.association["value"][0] == pytest.approx(stats.spearmanr(people["score"], people["quiz"]).statistic)
    assert compare(people, group="arm", reference="SHORT").tests["difference"][0] == -test["difference"]


def test_the_permutation_test_is_exact_when_it_can_be():
    assert contrast(np.array([5.0, 6, 8]), np.array([1.0, 2, 4]), False, 0)["p_permutation"] == pytest.approx(2 / 20)


def test_false_alarms_and_coverage_are_near_5_percent():
    assert detection(0, 0.6, 500, seed=1)["rate"].between(0.025, 0.08).all()
    mixed, naive = repeated_false_alarms(80, seed=1, people=10, tasks=4)["rate"]
    assert mixed <= 0.1 < naive


def test_power_agrees_with_simulation():
    rates = detection(0.43, 0.55, 300, seed=1).set_index("test")["rate"]
    assert rates["Welch"] == pytest.approx(power_of(0.43 / 0.55, 20, 20), abs=0.07) and rates["Interval misses"] < 0.09
    assert (round(power_of(0.78, 20, 20), 2), people_needed(0.78), power_of(25, 20, 20)) == (0.67, 27, 1)


def test_repeating_rows_adds_no_evidence(people):
    once = people.assign(who=range(24))
    noisy = pd.concat([once.assign(score=once["score"] + shift) for shift in (-0.01, 0, 0.01)])
    single, repeated = (
        compare(table, group="arm", participant="who", measures=[]).tests.iloc[0] for table in (once, noisy)
    )
    assert repeated["p"] == pytest.approx(single["p"]) and repeated["n"] == 10
    assert repeated["p_mixed"] == pytest.approx(
        stats.ttest_ind(people["score"][14:], people["score"][:14]).pvalue, rel=0.05
    )


def test_people_in_both_groups_are_paired(people):
    before = people["score"][:14].to_numpy()
    after = before + np.random.default_rng(1).normal(0.02, 0.03, 14)
    table = pd.DataFrame(
        {"participant": [*range(14)] * 2, "arm": np.repeat(["a", "b"], 14), "score": [*before, *after]}
    )
    test = compare(table.sample(frac=1, random_state=0), group="arm").tests.iloc[0]
    assert test[["p", "p_ranks"]].tolist() == pytest.approx(
        [stats.ttest_rel(after, before).pvalue, stats.wilcoxon(after, before).pvalue]
    )
    assert test["p_mixed"] == pytest.approx(test["p"], rel=0.05)


def test_the_mixed_model_fits_when_tasks_do_not_differ_and_allows_for_people_who_do():
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(10):
        table = pd.DataFrame({"arm": np.repeat(["a", "b"], 20), "task": [*"wxyz"] * 10, "score": rng.beta(4, 4, 40)})
        assert compare(table, group="arm").tests["mixed_model"].item() == "task"
    rows = pd.MultiIndex.from_product([range(8), ["a", "b"], range(6)], names=["participant", "arm", "n"]).to_frame(
        index=False
    )
    for _ in range(20):
        rows["score"] = np.repeat(rng.normal(0.5, 0.05, 16), 6) + rng.normal(0, 0.03, len(rows))
        alarms += compare(rows, group="arm", measures=[]).tests["p_mixed"].item() < 0.05
    assert alarms <= 3


def test_three_groups_gaps_and_a_ceiling(people, tmp_path):
    table = people.assign(
        arm=["a", "b", "c"] * 8, score=0.9 + people["score"] / 20, same=1, estimator=["x", "x", "y"] * 8
    )
    table.loc[0, "score"] = np.nan
    found = compare(table, group="arm", outcome="quiz")
    assert len(found.tests) == 6 and found.tests["n_reference"][0] == 7
    assert all(each in repr(found) for each in ("score (1)", "same does not vary", "estimator differs", "no room"))
    found.save(tmp_path / "out", latex=True)
    assert len(pd.read_csv(tmp_path / "out/tables/reliance.csv")) == 23


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"arm": "one"}, {}, "2 to 12 groups"),
        ({"arm": ["a"] + ["b"] * 23}, {}, "too few"),
        ({"arm": [None] + ["b", "c"] * 11 + ["b"]}, {}, "row 0.*empty"),
        ({"score": 0.5}, {}, "does not vary"),
        ({"score": 43}, {}, "above 1"),
        ({"score": "high"}, {}, "not a number"),
        ({"quiz": 1}, {"outcome": "quiz"}, "same for everyone"),
        ({}, {"outcome": "quizz"}, "Did you mean 'quiz'"),
        ({}, {"outcome": "score"}, "different columns"),
        ({}, {"reference": "medium"}, "Unknown group"),
        ({}, {"effect": 0}, "relative change"),
    ],
)
def test_bad_tables(people, change, options, message):
    with pytest.raises(InputError, match=message):
        compare(people.assign(**change), group="arm", **options)
