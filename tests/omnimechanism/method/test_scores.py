"""A deployed model's probabilities: how they are read, and what starts from them."""

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.omnimechanism import Model, decide, simulate_log
from omni_nb.omnimechanism.method.scores import label_places

LOG = simulate_log(400, probabilities=True)
CASES = simulate_log(50, seed=1, probabilities=True)
COLUMNS = ["p_A", "p_B", "p_C"]


@pytest.fixture(scope="module")
def frozen(fit_reviews):
    return lambda log, **changes: fit_reviews(log, **{"probabilities": COLUMNS, "base": "frozen"} | changes)


def test_a_frozen_base_is_the_users_model_and_is_stored(frozen, tmp_path):
    frozen(LOG).save(tmp_path / "model")
    found = Model.load(tmp_path / "model").predict(CASES).probabilities
    assert found.to_numpy() == pytest.approx(CASES[COLUMNS].to_numpy(), abs=2e-4)


@pytest.mark.parametrize(
    ("change", "columns"),
    [
        (lambda table: table, ["p_C", "p_A", "p_B"]),
        (lambda table: table.assign(**{name: 100 * table[name] for name in COLUMNS}), COLUMNS),
        (lambda table: table.rename(columns=dict(zip(COLUMNS, ["s1", "s2", "s3"], strict=True))), "s1, S2,s3"),
    ],
    ids=["named in another order", "percentages", "by position"],
)
def test_other_spellings_give_the_same_model(frozen, change, columns):
    expected = frozen(LOG, base="temperature").predict(CASES).probabilities
    found = frozen(change(LOG), base="temperature", probabilities=columns).predict(change(CASES)).probabilities
    assert found.to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-4)


@pytest.mark.parametrize(
    ("columns", "labels", "places"),
    [
        (["p_not_spam", "p_spam"], ["not spam", "spam"], [0, 1]),
        (["p_spam", "p_not_spam"], ["not spam", "spam"], [1, 0]),
        (["p_not_fraud"], ["fraud", "ok"], [0, 1]),
        (["P(fraud)"], ["fraud", "ok"], [1, 0]),
        (["p1", "p0"], ["0", "1"], [1, 0]),
        (["p1", "p2", "p3"], ["0", "1", "2"], [0, 1, 2]),
    ],
)
def test_headings_decide_only_where_each_names_a_label(columns, labels, places):
    assert label_places(columns, labels) == places


@pytest.mark.parametrize(
    ("log", "changes", "message"),
    [
        (LOG.rename(columns={"p_A": "u", "p_B": "v", "p_C": "w"}), {"probabilities": "v,u,w"}, "but follows"),
        (LOG, {"probabilities": "p_A,p_B"}, "sum to|3 labels"),
        (LOG, {"probabilities": "p_A,p_A,p_B"}, "twice"),
        (LOG.assign(p_A=np.log(LOG["p_A"])), {}, "outside 0 to 1"),
        (LOG.assign(p_B=LOG["p_B"].mask(LOG.index == 7)), {}, "row 7.*missing"),
        (LOG, {"probabilities": "p_A,p_B,propensity", "propensity": "propensity"}, "not known before"),
        (LOG, {"probabilities": "", "context": "x1"}, "--probabilities"),
    ],
)
def test_bad_probabilities_are_refused(frozen, log, changes, message):
    with pytest.raises(InputError, match=message):
        frozen(log, **changes)


def test_a_case_with_bad_probabilities_gets_no_decision(frozen):
    table = decide(frozen(LOG), CASES.assign(p_A=CASES["p_A"] + (CASES.index == 3)), cost=0.05).table
    assert table["method"].isna().tolist() == (CASES.index == 3).tolist() and "sum to 2" in table["problem"][3]


def test_boosting_repairs_the_subgroup_that_a_temperature_cannot(reviews, fit_reviews):
    def worst(**changes):
        model = fit_reviews(reviews(3000), context="site", subgroups="site", cost=1, **changes)
        by_site = model.predict(pd.DataFrame({"p_spam": 0.5, "site": ["north", "south"]})).probabilities["spam"]
        return np.abs(by_site - [0.5, 0.88]).max(), model.tables["policies"].set_index("policy")

    assert worst(base="temperature")[0] > 0.3
    error, policies = worst(base="frozen", auditors="linear")
    assert error < 0.15 and policies.loc["temperature and confusion matrix", "gain_low"] > 0


def test_auto_keeps_a_model_that_needs_only_a_temperature(reviews, fit_reviews):
    log = reviews(900).query("site == 'north'")
    learners = fit_reviews(log, base="auto").tables["learners"].query("part == '(label)'").set_index("learner")
    assert learners["weight"]["temperature"] == 1 and {"frozen", "xgboost", "network"} < set(learners.index)


def test_rounded_scores_are_not_repeated_items_but_repeated_items_are(reviews, fit_reviews):
    log = reviews(1500)
    rng = np.random.default_rng(0)
    score = rng.beta(0.03, 0.03, 1500)
    sharp = log.assign(p_spam=score.round(2), label=np.where(rng.random(1500) < score, "spam", "ham"))
    assert not any("repeat one item" in text for text in fit_reviews(sharp).warnings)
    assert any("repeat one item" in text for text in fit_reviews(pd.concat([log.head(150)] * 5)).warnings)
