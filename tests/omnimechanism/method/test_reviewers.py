"""A response model for each reviewer, and capacities."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omni_nb import InputError
from omni_nb.omnimechanism import Model, decide
from omni_nb.omnimechanism.experiments.deployment import programme_risk
from omni_nb.omnimechanism.method.capacities import Capacities
from omni_nb.omnimechanism.method.exploring import route
from omni_nb.omnimechanism.method.mechanisms import Outlook, chosen

seeded = settings(derandomize=True, deadline=None, max_examples=40)


def test_the_best_reviewer_is_found_and_is_worth_choosing(team, tmp_path):
    seats = team.tables["reviewers"].set_index("reviewer")
    assert seats["accuracy"].is_monotonic_decreasing and seats["share"].idxmax() == "r1"
    assert team.tables["policies"].set_index("policy").loc["ours, with the reviewers pooled", "gain_low"] > 0
    team.save(tmp_path / "team")
    assert Model.load(tmp_path / "team").reviewers == ["r1", "r2", "r3"]
    assert (tmp_path / "team").stat().st_mode & 0o077 == 0


def test_a_newcomer_is_shrunk_towards_the_pool(reviews, fit_reviews):
    log = reviews(2000)
    lucky = log.index[log["response"] == log["label"]][:4]
    model = fit_reviews(log.assign(reviewer=log["reviewer"].mask(log.index.isin(lucky), "new")), reviewer="reviewer")
    even = pd.DataFrame({"p_spam": [0.3]})

    def loss_with(name):
        return decide(model, even, cost={"review": np.inf, name: 0}).table["expected_loss"][0]

    assert loss_with("r1") + 0.05 < loss_with("new") < loss_with("r3")
    assert any("review by new" in text for text in model.warnings)


def test_a_propensity_may_be_the_methods_or_the_seats(reviews, fit_reviews, team):
    log = reviews(3000)
    joint = log.assign(propensity=np.where(log["method"] == "review", 0.5 / 3, 0.5))
    model = fit_reviews(joint, context="site", reviewer="reviewer")
    assert not any("estimated" in text for text in model.warnings)
    for table in ("policies", "policies_weighted"):
        assert model.tables[table]["risk"].to_numpy() == pytest.approx(team.tables[table]["risk"], abs=0.01)


def test_a_later_log_is_scored_by_reviewer(team, reviews):
    with pytest.warns(UserWarning, match="share of the cases"):
        later = team.evaluate(reviews(3000, seed=1), cost={"review": 0.05, "r3": np.inf}).set_index("policy")
    held_out = team.tables["policies"].set_index("policy")["risk"]["ours"]
    assert later["low"]["ours"] - 0.01 < held_out < later["high"]["ours"] + 0.01


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda log: log, {"group": "reviewer"}, "another role"),
        (lambda log: log, {"context": "reviewer"}, "not known before"),
        (lambda log: log.assign(reviewer=log["reviewer"].replace("r2", None)), {}, "reviewer is missing"),
        (lambda log: log.assign(reviewer=log["reviewer"].replace("r2", "Review")), {}, "of a reviewer and of a method"),
    ],
)
def test_bad_reviewers_are_refused(reviews, fit_reviews, change, options, message):
    with pytest.raises(InputError, match=message):
        fit_reviews(change(reviews(300)), reviewer="reviewer", **options)


def test_a_full_reviewer_passes_cases_to_the_next(team, reviews):
    cases = reviews(500, seed=1)[["p_spam", "site"]]
    assert set(decide(team, cases, cost=0.02).table["reviewer"].dropna()) == {"r1"}
    decisions = decide(team, cases, cost=0.02, capacity={"R1": 30, "r2": 20, "review": 60})
    assert decisions.table["reviewer"].value_counts().to_dict() == {"r1": 30, "r2": 20, "r3": 10}
    assert "At their capacity: R1, r2, review." in decisions.answer


@pytest.mark.parametrize(
    ("capacity", "message"),
    [
        ({"r9": 1}, "Unknown"),
        ({"r1": -1}, "whole"),
        ({"r1": 2.5}, "whole"),
        ({"ai_alone": 1}, "nobody"),
        (5, "by name"),
    ],
)
def test_bad_capacities_are_refused(team, reviews, capacity, message):
    with pytest.raises(InputError, match=message):
        decide(team, reviews(5), cost=0.02, capacity=capacity)


def test_if_every_case_needs_a_person_the_capacities_must_cover_them(team, reviews):
    task = {"cost": {"ai_alone": np.inf, "review": 0}}
    table = decide(team, reviews(30), **task, capacity={"r1": 10, "r2": 10, "r3": 10}).table
    assert table["reviewer"].value_counts().tolist() == [10, 10, 10]
    with pytest.raises(InputError, match="leave 1 cases with nobody"):
        decide(team, reviews(30), **task, capacity={"r1": 10, "r2": 10, "r3": 9})


@seeded
@given(st.integers(0, 10**6), st.integers(0, 40), st.booleans())
def test_capacities_reach_the_linear_programme(seed, capacity, tied):
    rng = np.random.default_rng(seed)
    value = rng.random((4, 80)).round(1 if tied else 9)
    costs = np.r_[0, rng.random(3) / 5]
    limits = Capacities(list("abc"), np.eye(4, dtype=bool)[1:], np.full(3, capacity))
    method = route(Outlook(np.zeros((1, 80)), value), costs, None, limits, 0, seed).mechanism.method
    assert (np.bincount(method, minlength=4)[1:] <= capacity).all()
    total = value + costs[:, None]
    assert chosen(total, method).mean() == pytest.approx(programme_risk(total, capacity), rel=1e-6)


@seeded
@given(st.integers(0, 10**6), st.sampled_from([None, 0.3, 0.8]), st.sampled_from([0, 0.1]))
def test_no_limit_is_ever_exceeded(seed, budget, explore):
    rng = np.random.default_rng(seed)
    value = np.where(rng.random((4, 100)) < [[0], [0.2], [0], [0]], np.inf, rng.random((4, 100)))
    costs = rng.random((4, 100)) * [[0], [1], [1], [2]]
    limits = Capacities(list("abc"), rng.random((3, 4)) < [0, 0.6, 0.6, 0.6], rng.integers(30, size=3))
    method = route(Outlook(np.zeros((1, 100)), value), costs, budget, limits, explore, seed).mechanism.method
    assert (limits.members @ np.bincount(method, minlength=4) <= limits.cases).all()
    assert chosen(costs, method).mean() <= (budget or np.inf) and np.isfinite(chosen(value, method)).all()
