"""Exploring writes true propensities, so that the decisions are the next log."""

from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.omnimechanism import Queue, decide, plan
from omni_nb.omnimechanism.api.wording import worth_in_words
from omni_nb.omnimechanism.method.capacities import Capacities
from omni_nb.omnimechanism.method.exploring import route
from omni_nb.omnimechanism.method.mechanisms import Outlook


def test_each_propensity_is_the_methods_frequency():
    value = np.random.default_rng(0).random((3, 12))
    value[2, :4] = np.inf
    limits = Capacities(["a"], np.array([[False, True, False]]), np.array([3]))
    counts = np.zeros((3, 12))
    stated = np.zeros((3, 12))
    for seed in range(600):
        routing = route(Outlook(np.zeros((1, 12)), value), np.zeros(3), None, limits, 0.4, seed)
        counts[routing.mechanism.method, np.arange(12)] += 1
        stated += routing.propensity / 600
    assert stated.sum(0) == pytest.approx(1) and counts / 600 == pytest.approx(stated, abs=0.06)
    assert not counts[2, :4].any()


def test_batches_of_one_do_not_all_get_the_same_draw(team):
    cases = pd.DataFrame({"id": range(60), "p_spam": 0.999, "site": "south"})
    asked = [
        decide(team, cases.iloc[[n]], cost=0.05, explore=0.5).table["method"].item() == "review" for n in range(60)
    ]
    assert 12 <= sum(asked) <= 33  # three seats of four methods, half of the time


def test_the_saved_decisions_are_a_log_to_fit_on(team, reviews, fit_reviews, tmp_path):
    truth = reviews(4000, seed=1)
    decide(team, truth[["p_spam", "site"]], cost=0.1, explore=0.3).save(tmp_path / "decided")
    log = pd.read_csv(tmp_path / "decided/tables/decisions.csv")
    model = fit_reviews(answered(log, truth), context="site", reviewer="reviewer")
    assert not model.withheld and not any("estimated" in text for text in model.warnings)
    assert model.tables["reviewers"]["accuracy"].to_numpy() == pytest.approx(0.9, abs=0.05)


@pytest.mark.parametrize(("options", "message"), [({"explore": 5}, "share"), ({"explore": 0.5, "budget": 0.1}, "over")])
def test_too_much_exploring_is_refused(team, reviews, options, message):
    with pytest.raises(InputError, match=message):
        decide(team, reviews(100), cost=1, **options)


def test_a_budget_that_buys_nothing_points_to_the_queue(team, reviews):
    assert "Queue" in decide(team, reviews(5), cost=1, budget=0.1).answer[-1]
    assert "Queue" not in repr(decide(team, reviews(10), cost=1, budget=0.1))


def answered(log, truth):
    """The log with its labels, and with answers that are right nine times in ten."""
    is_right = np.random.default_rng(0).random(len(log)) < 0.9
    said = truth["label"].where(is_right, truth["label"].map({"ham": "spam", "spam": "ham"}))
    return log.assign(label=truth["label"], response=said.where(log["method"] == "review"))


def test_a_plans_log_and_the_decisions_may_be_joined(team, reviews, fit_reviews):
    first, second = reviews(2000, seed=1), reviews(2000, seed=2)
    planned = plan(first[["p_spam", "site"]], probabilities="p_spam", budget=0.4).table
    planned["reviewer"] = np.resize(["r1", "r2", "r3"], 2000)
    decided = decide(team, second[["p_spam", "site"]], cost=0.1, explore=0.3).table
    model = fit_reviews(pd.concat([answered(planned, first), answered(decided, second)]), reviewer="reviewer")
    assert not model.withheld and model.tables["weights"]["mean_weight"].item() == pytest.approx(1, abs=0.12)
    robust, weighted = (model.tables[name]["risk"][0] for name in ("policies", "policies_weighted"))
    assert weighted == pytest.approx(robust, abs=0.015)


def test_reviewers_who_are_often_busy_still_make_a_log(team, reviews, fit_reviews):
    truth = reviews(2000, seed=1)
    cases = truth[["p_spam", "site"]]
    queue = Queue(team, cost=0.05, explore=0.4)
    tickets = [asdict(queue.decide(case, busy=f"r{n % 3 + 1}")) for n, case in enumerate(cases.to_dict("records"))]
    model = fit_reviews(answered(cases.join(pd.DataFrame(tickets)), truth), reviewer="reviewer")
    assert not model.withheld and any("share of the cases was estimated" in text for text in model.warnings)


def test_a_small_limit_is_explored_or_says_that_it_is_not(team, reviews):
    cases = reviews(100)[["p_spam", "site"]]
    assert decide(team, cases, cost=0.05, capacity={"review": 4}, explore=0.1).table["propensity"].max() < 1
    assert "no room to explore" in decide(team, cases, cost=0.05, capacity={"review": 1}, explore=0.1).answer[-1]
    assert (decide(team, cases.head(50), cost=1, budget=0.1, explore=0.02).table["method"] == "review").sum() >= 4


def test_a_gain_at_the_users_cost_is_not_denied_by_a_wide_interval_for_free():
    swept = pd.DataFrame({"cost": [0, 0.05], "over_not_asking": 0.04, "over_not_asking_low": [-0.01, 0.02]})
    policies = pd.DataFrame({"policy": ["ours", "not asking"], "asked": 0.2, "risk": 0.1, "gain": 0.04})
    policies = policies.assign(gain_low=0.02, gain_high=0.06)
    assert worth_in_words(swept.assign(over_not_asking_high=0.09), policies, {"ask": 0.05})[0].startswith(
        "Asking is worth"
    )
