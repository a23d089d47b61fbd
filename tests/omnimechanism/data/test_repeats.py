"""Items that repeat share a group, and a model knows its own cases."""

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.omnimechanism import Model, fit

CONTEXT = "confidence,medium,length"
BARE = {"ai": None, "propensity": None}
ITEMS = BARE | {"context": "x1,x2", "base": "xgboost"}


def gain(model):
    return model.tables["policies"].set_index("policy").loc["not asking", ["gain", "gain_low", "gain_high"]].tolist()


@pytest.mark.parametrize("layout", ["as it is", "no ids", "a number that varies", "shuffled"])
def test_repeated_items_share_a_group(cases, read, layout):
    items = pd.read_csv(cases / "items.csv")
    context = "x1,x2"
    if layout == "a number that varies":
        items["seconds"] = np.random.default_rng(0).random(len(items))
        context += ",seconds"
    elif layout == "shuffled":
        items = items.sample(frac=1, random_state=0)
    found = read(items if layout == "as it is" else items.drop(columns="item"), **BARE, context=context)
    assert found.log.group.tolist() == pd.factorize(items["item"])[0].tolist()


def test_a_fit_finds_the_items_as_if_they_were_named(cases, quick_fit):
    items = pd.read_csv(cases / "items.csv")
    assert quick_fit(items.drop(columns="item"), **ITEMS).answer == quick_fit(items, **ITEMS, group="item").answer


def test_asking_about_the_items_is_worth_it(cases):
    model = fit(cases / "items.csv", label="label", method="method", response="response", context="x1,x2")
    assert gain(model) == pytest.approx([0.210, 0.073, 0.348], abs=0.02)


def test_items_that_cross_the_named_groups_are_refused(cases, quick_fit):
    items = pd.read_csv(cases / "items.csv").assign(reviewer=lambda table: table.index % 15)
    with pytest.raises(InputError, match="cross the groups of 'reviewer'"):
        quick_fit(items, **ITEMS, group="reviewer")


def test_rounded_numbers_are_not_items(log, read):
    reading = read(log.round({"x1": 0, "confidence": 1}), context="x1,confidence")
    assert len(set(reading.log.group)) == len(log) and not reading.warnings


def test_copies_of_the_rows_do_not_narrow_the_interval(moderation, quick_fit):
    logs = [pd.concat([moderation(200)] * copies) for copies in (1, 4)]
    tables = (quick_fit(log, context=CONTEXT).tables["policies"].set_index("policy") for log in logs)
    once, copied = (table.loc["logged", "high"] - table.loc["logged", "low"] for table in tables)
    assert copied == pytest.approx(once, rel=0.1)


@pytest.mark.parametrize("form", ["whole", "a shuffled part", "with new rows", "a file"])
def test_a_model_is_not_evaluated_on_its_own_cases(log, saved, form, tmp_path):
    own = log.head(1000)  # the model's
    own.to_csv(tmp_path / "log.csv")
    again = {
        "whole": own,
        "a shuffled part": own.sample(100, random_state=0),
        "with new rows": log,
        "a file": tmp_path / "log.csv",
    }
    with pytest.raises(InputError, match="was fitted on cases"):
        Model.load(saved).evaluate(again[form], 0.1)


@pytest.mark.parametrize("context", ["medium", "medium,confidence"])
def test_a_fresh_log_whose_contexts_recur_is_not_taken_for_the_old(moderation, quick_fit, context):
    old, fresh = (moderation(600, seed=seed).round({"confidence": 2}) for seed in (0, 1))
    model = quick_fit(old, context=context)
    assert len(model.evaluate(fresh, 0.1))
    with pytest.raises(InputError, match="was fitted on cases"):
        model.evaluate(old[::-1], 0.1)
