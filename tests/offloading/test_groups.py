"""The statistics: against SciPy, and by simulation."""

import time

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.regression.mixed_linear_model import MixedLM

from omni_nb import InputError
from omni_nb.offloading import compare
from omni_nb.offloading.experiments.validity import detection, repeated_false_alarms
from omni_nb.offloading.method.inference import contrast, mixed_contrast, people_needed, power_of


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


@pytest.mark.parametrize("header", ["participant_id", "Participant ID", "subject", "workerId", "PROLIFIC_PID", "id"])
def test_repeated_people_are_found_by_their_column(cases, header):
    table = pd.read_csv(cases / "repeated.csv").rename(columns={"participant_id": header})
    test = compare(table.sample(frac=1, random_state=0), group="group").tests.iloc[0]
    assert (test["n"], test["n_reference"], round(test["p"], 3)) == (6, 6, 0.284)


def test_repeated_people_in_an_index_or_under_any_header(cases):
    table = pd.read_csv(cases / "repeated.csv")
    for name in ("participant", None):
        indexed = table.set_index("participant_id").rename_axis(name)
        assert compare(indexed, group="group").tests["n"].item() == 6
    odd = table.rename(columns={"participant_id": "pseudonym"})
    with pytest.raises(InputError, match="'pseudonym' has only 12 values"):
        compare(odd, group="group")
    assert compare(odd, group="group", participant="pseudonym").tests["n"].item() == 6
    assert compare(odd.assign(participant=range(72)), group="group").tests["n"].item() == 36
    with pytest.raises(InputError, match="'pseudonym'"):
        compare(odd.assign(group=["a", "b"] * 36), group="group")


def test_leftover_row_numbers_are_nobody_s_id(people, tmp_path):
    stacked = pd.concat([part.reset_index(drop=True) for _, part in people.groupby("arm")])
    stacked.to_csv(tmp_path / "stacked.csv")
    for table in (stacked, stacked.reset_index(), tmp_path / "stacked.csv"):
        assert compare(table, group="arm").tests["p"].tolist() == pytest.approx(
            compare(people, group="arm").tests["p"].tolist()
        )


def test_groups_that_number_their_own_people(cases):
    table = pd.read_csv(cases / "numbered.csv")
    for ids in (table["participant"], table["participant"].map("P{:02}".format)):
        found = compare(table.assign(participant=ids, quiz=range(22)), group="group", outcome="quiz")
        assert found.tests[["test", "n", "n_reference"]].values.tolist() == [["Welch", 14, 8]]
        assert found.tests["difference"].item() == pytest.approx(0.106, abs=0.0005)
        assert found.reliance["participant"].tolist() == ids.astype(str).tolist()
    with pytest.raises(InputError, match="remove those above 8"):
        compare(table.query("participant <= 9"), group="group")
    assert compare(table.query("participant <= 8"), group="group").tests["test"].item() == "paired"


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


def test_the_mixed_model_agrees_with_statsmodels():
    rows = crossed_study(16, np.random.default_rng(0)).sample(50, random_state=0)
    parts = {name: f"0 + C({name})" for name in ("participant", "task")}
    model = MixedLM.from_formula("value ~ treated", rows, groups=np.zeros(50), re_formula="0", vc_formula=parts)
    theirs, ours = model.fit(), mixed_contrast(rows, list(parts))
    assert ours.mean == pytest.approx(theirs.fe_params.iloc[1], abs=1e-3)
    assert ours.error == pytest.approx(theirs.bse_fe.iloc[1], rel=0.01)


def test_the_mixed_model_takes_seconds_at_its_limit():
    rows = crossed_study(750, np.random.default_rng(0))
    table = rows.assign(score=rows.pop("value") / 20)
    started = time.process_time()
    test = compare(table, group="treated").tests.iloc[0]
    assert time.process_time() - started < 10
    assert test["mixed_model"].count("+") == 2 and test["mixed_low"] < 0.3 / 20 < test["mixed_high"]


@pytest.mark.parametrize("column", ["sid", "record_id"])
def test_numbers_that_repeat_under_an_id_s_heading_are_people(people, column):
    found = compare(people.assign(**{column: 100 + np.arange(24) // 2}), group="arm").tests.iloc[0]
    assert (found["n"], found["n_reference"]) == (5, 7)


def test_other_repeated_ids_and_shared_names_are_asked_about(people):
    with pytest.raises(InputError, match="'account_id' has only 12 values"):
        compare(people.assign(account_id=100 + np.arange(24) // 2), group="arm")
    namesakes = people.assign(participant_id=range(24), participant_name=list("aabcdefghijklmnopqrstuvw"))
    with pytest.raises(InputError, match="'participant_name' has 23 people"):
        compare(namesakes, group="arm")
