"""Decisions for a task, without refitting."""

from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.omnimechanism import decide, simulate_log
from omni_nb.omnimechanism.method.boosting import Predictor
from omni_nb.omnimechanism.method.mechanisms import outlook, standard_losses

CASES = simulate_log(200, seed=1)
COST = {"hidden": 0.05, "shown": 0.05, "explained": 0.1}


def test_scaling_the_loss_and_costs_together_changes_nothing(model):
    forecast = model.predict(CASES)
    loss = np.array([[0, 1, 4], [2, 0, 1], [1, 3, 0.0]])
    plain, scaled = (forecast.decide(0.125 * k, loss=k * loss - 5).table.iloc[:, :-2] for k in (1, 1024))
    assert plain.equals(scaled) and not plain.equals(forecast.decide(0.125).table.iloc[:, :-2])


def test_a_budget_is_spent_but_not_exceeded(model):
    table = decide(model, CASES, cost={"hidden": 2, "shown": 2, "explained": 3}, budget=0.5).table
    assert 0.5 - 3 / 200 < table["cost"].mean() <= 0.5


def test_the_final_decision_follows_the_table(model):
    decisions = decide(model, CASES, cost=COST)
    table = decisions.table
    heard = np.resize(["A", "B", "C", None], 200)
    expected = [
        row["decision"] if row["method"] == "ai_alone" else row.get(f"decision_if_{r}")
        for (_, row), r in zip(table.iterrows(), heard, strict=True)
    ]
    assert decisions.final(heard).fillna("").tolist() == pd.Series(expected).fillna("").tolist()
    with pytest.raises(InputError, match="'D' is not a response"):
        decisions.final(["D"] * 200)


def test_a_cases_decision_does_not_depend_on_the_others(model):
    whole, alone = (decide(model, cases, cost=COST).table.loc[7] for cases in (CASES, CASES.iloc[7:8]))
    assert whole["method"] == alone["method"] and whole["expected_loss"] == pytest.approx(alone["expected_loss"])


def test_a_new_loss_costs_one_outlook_and_a_new_cost_none(model, monkeypatch):
    forecast = model.predict(CASES)
    planning = Mock(wraps=outlook)
    monkeypatch.setattr("omni_nb.omnimechanism.api.decide.outlook", planning)
    monkeypatch.delattr(Predictor, "predict")
    for count, loss in enumerate(standard_losses(3).values(), 1):
        for cost in (0.05, 0.1):
            forecast.decide(cost, loss=loss)
        assert planning.call_count == count
