"""Exploring writes true propensities, so that the decisions are the next log."""

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.omnimechanism import decide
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
        stated[routing.mechanism.method, np.arange(12)] = routing.propensity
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
    is_right = np.random.default_rng(0).random(4000) < 0.9
    said = truth["label"].where(is_right, truth["label"].map({"ham": "spam", "spam": "ham"}))
    log = log.assign(label=truth["label"], response=said.where(log["method"] == "review"))
    model = fit_reviews(log, context="site", reviewer="reviewer")
    assert not model.withheld and not any("estimated" in text for text in model.warnings)
    assert model.tables["reviewers"]["accuracy"].to_numpy() == pytest.approx(0.9, abs=0.05)


@pytest.mark.parametrize(("options", "message"), [({"explore": 5}, "share"), ({"explore": 0.5, "budget": 0.1}, "over")])
def test_too_much_exploring_is_refused(team, reviews, options, message):
    with pytest.raises(InputError, match=message):
        decide(team, reviews(100), cost=1, **options)


def test_a_budget_that_buys_nothing_points_to_the_queue(team, reviews):
    assert "Queue" in decide(team, reviews(5), cost=1, budget=0.1).answer[-1]
    assert "Queue" not in repr(decide(team, reviews(10), cost=1, budget=0.1))
