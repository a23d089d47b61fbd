"""The statistics of `compare`: against SciPy, and on awkward tables."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.sparse.linalg import splu

from omni_nb import InputError
from omni_nb.core.io.sheets import open_sheet
from omni_nb.offloading import compare
from omni_nb.offloading.data.group_table import read_groups
from omni_nb.offloading.method import group_tests, inference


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


@pytest.fixture
def mixed_model(monkeypatch):
    """The score's row of tests, without the three that take far longer than the mixed model."""
    monkeypatch.setattr(group_tests, "contrast", lambda *_: {"p": 1.0})

    def tested(table):
        grouped = read_groups(open_sheet(table, "table"), {"group": "arm"}, [], None)
        return group_tests.tests_table(grouped, seed=0).iloc[0]

    return tested


def test_the_mixed_model_fits_when_tasks_do_not_differ(mixed_model):
    rng = np.random.default_rng(0)
    for _ in range(10):
        table = pd.DataFrame({"arm": np.repeat(["a", "b"], 20), "task": [*"wxyz"] * 10, "score": rng.beta(4, 4, 40)})
        assert mixed_model(table)["mixed_model"] == "task"


def test_the_mixed_model_allows_for_people_who_differ_in_their_response(mixed_model):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(product(range(8), "ab", range(6)), columns=["participant", "arm", "n"])
    alarms = 0
    for _ in range(20):
        rows["score"] = np.repeat(rng.normal(0.5, 0.05, 16), 6) + rng.normal(0, 0.03, len(rows))
        alarms += mixed_model(rows)["p_mixed"] < 0.05
    assert alarms <= 3


def test_three_groups_gaps_and_a_ceiling(people, tmp_path):
    table = people.assign(arm=["a", "b", "c"] * 8, score=0.9 + people["score"] / 20, same=1)
    table.loc[0, "score"] = np.nan
    found = compare(table, group="arm", outcome="quiz")
    assert len(found.tests) == 6 and found.tests["n_reference"][0] == 7
    assert all(each in repr(found) for each in ("score (1)", "same does not vary", "no room"))
    found.save(tmp_path / "out", latex=True)
    assert len(pd.read_csv(tmp_path / "out/tables/reliance.csv")) == 23


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"arm": "one"}, {}, "2 to 12 groups"),
        ({"arm": ["a"] + ["b"] * 23}, {}, "too few"),
        ({"arm": [None] + ["b", "c"] * 11 + ["b"]}, {}, "row 0.*empty"),
        ({"participant": ["null"] * 2 + [f"p{n}" for n in range(22)]}, {}, "nobody"),
        ({"arm": ["a", "b", "unknown"] * 8}, {}, "may be a class"),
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


def test_two_rulers_are_never_compared(cases):
    table = pd.read_csv(cases / "two_rulers.csv")
    by_tool = table.assign(estimator="offline v2", format=np.repeat(["codex", "chatgpt"], 8))
    nearly = table.assign(estimator=["x"] * 7 + ["y"] * 9)
    for confounded in (table, by_tool, nearly):
        with pytest.raises(InputError, match="goes with the group"):
            compare(confounded, group="group")
    assert len(compare(by_tool, group="format").tests) == 1


def test_a_mix_of_kinds_is_compared_within_each(tmp_path):
    rows = [
        {"group": group, "format": kind, "score": level + shift, "quiz": n}
        for group, kind, level, copies in [
            ("a", "x", 0.3, 4),
            ("a", "y", 0.8, 1),
            ("b", "x", 0.3, 1),
            ("b", "y", 0.8, 4),
        ]
        for n, shift in enumerate([-0.02, 0, 0.02] * copies)
    ]
    table = pd.DataFrame(rows)
    assert compare(table.drop(columns="format"), group="group").tests["p"][0] < 0.001
    found = compare(table, group="group", outcome="quiz")
    assert found.tests["kind"].tolist() == ["x", "y"] and found.tests["difference"].abs().max() < 1e-9
    found.save(tmp_path / "out")
    assert len(pd.read_csv(tmp_path / "out/tables/groups.csv")) == 4


def test_a_correction_or_no_use_of_ai_makes_no_other_kind(people):
    table = people.assign(estimator=["offline v2 + user"] + ["offline v2"] * 22 + ["given"], ai_steps=[1] * 23 + [0])
    assert compare(table, group="arm", measures=[]).tests[["n", "n_reference"]].values.tolist() == [[10, 14]]


def test_other_columns_are_no_measures_and_no_obstacle(people):
    notes = ["1.5"] * 23 + ["about 2"]
    table = people.assign(student=range(20231001, 20231025), Progress=100, hours=notes, tags=[["a"]] * 24)
    assert compare(table, group="arm").tests["measure"].tolist() == ["score", "survey", "quiz"]


def crossed_study(people, rng):
    rows = pd.MultiIndex.from_product([range(people), range(4)], names=["participant", "task"]).to_frame(index=False)
    rows["treated"] = (rows["participant"] + rows["task"]) % 2 == 0
    effects = rng.normal(size=people)[rows["participant"]] + rng.normal(size=4)[rows["task"]]
    return rows.assign(value=effects + rng.normal(size=len(rows)) + 0.3 * rows["treated"])


def test_the_mixed_model_stays_sparse_at_its_limit(monkeypatch):
    entries = []

    def counted(*arguments, **options):
        factors = splu(*arguments, **options)
        entries.append(factors.nnz)
        return factors

    monkeypatch.setattr(inference, "splu", counted)
    rows = crossed_study(750, np.random.default_rng(0))
    table = rows.assign(score=rows.pop("value") / 20)
    test = compare(table, group="treated").tests.iloc[0]
    assert 0 < len(entries) < 400 and max(entries) < 20 * len(rows)  # a dense one would have 5 million
    assert test["mixed_model"].count("+") == 2 and test["mixed_low"] < 0.3 / 20 < test["mixed_high"]
