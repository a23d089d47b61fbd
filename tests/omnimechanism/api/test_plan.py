"""Planning a first log."""

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.omnimechanism import plan

RNG = np.random.default_rng(0)
CASES = pd.DataFrame({"ticket": [f"T{n}" for n in range(4000)], "p_spam": RNG.beta(0.15, 0.15, 4000)})


@pytest.mark.parametrize("budget", [0.01, 0.1, 0.9, 1])
def test_the_budget_is_spent_and_every_case_has_a_chance(budget):
    table = plan(CASES, probabilities="p_spam", budget=budget).table
    assert (table["method"] == "review").sum() == pytest.approx(4000 * budget, abs=1)
    assert table["review_chance"].min() >= budget / 5 and table["propensity"].between(0, 1, "right").all()


def test_the_planned_width_is_the_one_that_fit_then_finds(fit_reviews):
    """In a world that is as the plan assumes."""
    planned = plan(CASES, probabilities="p_spam", budget=0.15)
    rng = np.random.default_rng(1)
    log = planned.table.assign(label=(rng.random(4000) < CASES["p_spam"]).astype(int))
    log["response"] = (log["label"] ^ (rng.random(4000) < 0.1)).where(log["method"] == "review")
    gain = fit_reviews(log, base="frozen").tables["policies"].set_index("policy").loc["not asking"]
    ours, at_random = planned.sizes["width_now"]
    assert ours == pytest.approx(gain["gain_high"] - gain["gain_low"], rel=0.2) and ours < 0.9 * at_random


def test_half_the_width_takes_four_times_the_cases():
    wide, narrow = (
        plan(CASES, probabilities="p_spam", budget=0.1, width=w).sizes["cases_needed"] for w in (0.02, 0.01)
    )
    assert narrow.to_numpy() == pytest.approx(4 * wide, abs=4)


def test_a_loss_table_meets_the_columns_by_their_labels():
    cases = CASES.assign(p_ham=1 - CASES["p_spam"])
    loss = pd.DataFrame({"decision": ["ham", "spam"], "spam": [5, 0], "ham": [0, 1]})
    named = [{"probabilities": "p_spam,p_ham"}, {"probabilities": "p_spam", "labels": "spam,ham"}]
    first, second = (plan(cases, budget=0.1, loss=loss, **each).table["review_chance"] for each in named)
    assert first.to_numpy() == pytest.approx(second) and np.average(cases["p_spam"], weights=first) < 0.45


def test_the_command_keeps_the_cases_columns(cli, tmp_path):
    CASES.head(200).assign(method="email").to_csv(tmp_path / "cases.csv", index=False)
    done = cli(*"omnimechanism plan cases.csv --probabilities p_spam --budget 0.1 --out planned".split())
    table = pd.read_csv(tmp_path / "planned/tables/plan.csv")
    assert "Send 20 of these 200" in done.stdout and table["ticket"].equals(CASES["ticket"].head(200))
    assert (
        set(table["given_method"]) == {"email"}
        and "T7" not in (tmp_path / "planned/report.html").read_text().split("<img")[0]
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budget": 10}, "share of cases"),
        ({"width": 0}, "width"),
        ({"reviewer_accuracy": 90}, "below 1"),
        ({"model_accuracy": 0.3}, "between"),
        ({"cost": 2}, "no case is worth"),
        ({"probabilities": "ticket"}, "not a number"),
        ({"probabilities": ""}, "--probabilities"),
    ],
)
def test_a_bad_plan_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        plan(CASES, **{"probabilities": "p_spam", "budget": 0.1} | options)
