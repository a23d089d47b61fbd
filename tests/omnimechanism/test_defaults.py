"""With no further option, a verdict is right or withheld."""

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.omnimechanism import Model, fit, simulate_log

BARE = {"ai": None, "propensity": None}
ITEMS = BARE | {"context": "x1,x2", "base": "xgboost"}


def gain(model):
    return model.tables["policies"].set_index("policy").loc["not asking", ["gain", "gain_low", "gain_high"]].tolist()


def test_the_columns_ai_and_propensity_need_no_flags(log):
    model = fit(log, label="label", method="method", response="response", context="x1,confidence", progress=False)
    assert gain(model) == pytest.approx([0.155, 0.119, 0.192], abs=0.005) and not model.warnings


@pytest.mark.parametrize(
    ("name", "coding"), [("guess", str), ("guess", str.lower), ("ai", ord), ("model_output", ord)], ids=repr
)
def test_an_unused_column_that_beats_not_asking_is_refused_and_the_remedy_works(log, quick_fit, name, coding):
    renamed = log.drop(columns="ai").assign(**{name: log["ai"].map(coding)})
    with pytest.raises(InputError, match=f"unused column '{name}' errs on 39.6%"):
        quick_fit(renamed, **BARE, context="x1,confidence")
    assert not quick_fit(renamed, **BARE, context=f"x1,x2,confidence,{name}").withheld


def test_other_unused_columns_change_nothing(log, quick_fit):
    log = log.head(600)
    extra = log.assign(
        truth=log["label"],
        final=log["response"].fillna(log["ai"]),
        second_opinion=log["label"].where(log["response"].notna() & (log.index % 9 > 0), log["response"]),
        noise=np.resize(["A", "B", "C"], len(log)),
        tags=[["a"]] * len(log),
        number=log["method"].rank(method="first"),  # the rows were numbered while sorted by method
    )
    extra = pd.concat([extra, extra[["noise"]]], axis=1)
    assert quick_fit(extra, propensity="").answer == quick_fit(log, propensity="").answer


def test_columns_with_the_usual_names_and_other_contents_are_left_alone(log, quick_fit):
    other = log.head(400).rename(columns={"ai": "guess"}).assign(ai="version 2", propensity="high")
    assert not quick_fit(other, **BARE, context="x1,x2,guess").withheld


@pytest.mark.parametrize("layout", ["as it is", "no ids", "a number that varies", "shuffled"])
def test_repeated_items_share_a_fold(cases, quick_fit, layout):
    items = pd.read_csv(cases / "items.csv")
    options = ITEMS
    if layout == "a number that varies":
        items["seconds"] = np.random.default_rng(0).random(len(items))
        options = ITEMS | {"context": "x1,x2,seconds"}
    elif layout == "shuffled":
        items = items.sample(frac=1, random_state=0)
    found = quick_fit(items if layout == "as it is" else items.drop(columns="item"), **options)
    assert found.answer == quick_fit(items, **options, group="item").answer


def test_asking_about_the_items_is_worth_it(cases):
    model = fit(cases / "items.csv", label="label", method="method", response="response", context="x1,x2")
    assert gain(model) == pytest.approx([0.210, 0.073, 0.348], abs=0.02)


def test_items_that_cross_the_named_groups_are_refused(cases, quick_fit):
    items = pd.read_csv(cases / "items.csv").assign(reviewer=lambda table: table.index % 15)
    with pytest.raises(InputError, match="cross the groups of 'reviewer'"):
        quick_fit(items, **ITEMS, group="reviewer")


def test_rounded_numbers_are_not_items(log, quick_fit):
    assert not quick_fit(log.round({"x1": 0, "confidence": 1}), context="x1,confidence").warnings


@pytest.mark.parametrize("values", [1, 4], ids=["one for each label", "several"])
def test_a_context_that_gives_the_label_away_withholds_the_verdict(log, quick_fit, values):
    log = log.head(600)
    leaking = log.assign(code=log["label"].str.lower() + (log.index % values).astype(str))
    model = quick_fit(leaking, context="x1,code", loss=[[0, 1, 2], [1, 0, 1], [2, 1, 0]])
    assert model.withheld and "gives the label away" in model.answer[1] and "policies" not in model.tables


def test_labels_that_nearly_always_copy_the_reviewer_withhold_the_verdict(log, quick_fit):
    shown = log.query("method == 'shown'")
    copied = shown.assign(label=shown["response"].where(np.arange(len(shown)) % 20 > 0, shown["label"]))
    assert "99.1%" in quick_fit(copied, propensity=None).answer[1]
    assert not quick_fit(copied, propensity=None, trust_labels=True).withheld


def test_weights_that_average_too_much_withhold_the_verdict(log, quick_fit):
    halved = log.assign(propensity=log["propensity"] / 2)
    model = quick_fit(halved)
    assert model.withheld and "average 2.0" in model.answer[1] and not quick_fit(halved, propensity="").withheld


@pytest.mark.parametrize("form", ["whole", "a shuffled part", "with new rows", "a file"])
def test_a_model_is_not_evaluated_on_its_own_cases(log, quick_fit, form, tmp_path):
    own = log.head(600)
    quick_fit(own).save(tmp_path / "model")
    own.to_csv(tmp_path / "log.csv")
    again = {
        "whole": own,
        "a shuffled part": own.sample(100, random_state=0),
        "with new rows": log,
        "a file": tmp_path / "log.csv",
    }
    with pytest.raises(InputError, match="was fitted on cases"):
        Model.load(tmp_path / "model").evaluate(again[form], 0.1)


@pytest.mark.parametrize("context", ["medium", "medium,confidence"])
def test_a_fresh_log_whose_contexts_recur_is_not_taken_for_the_old(moderation, quick_fit, context):
    old, fresh = (moderation(600, seed=seed).round({"confidence": 2}) for seed in (0, 1))
    model = quick_fit(old, context=context)
    assert len(model.evaluate(fresh, 0.1))
    with pytest.raises(InputError, match="was fitted on cases"):
        model.evaluate(old[::-1], 0.1)


def test_an_ai_in_another_coding_is_refused(moderation, quick_fit):
    log = moderation(300)
    with pytest.raises(InputError, match="written as the labels are"):
        quick_fit(log.assign(ai=(log.index % 3 == 0) + 1), context="confidence")


def test_null_is_no_label_response_or_reviewer(quick_fit):
    log = simulate_log(400).assign(reviewer=lambda t: ("r" + (t.index % 40).astype(str)).where(t["response"].notna()))
    exported = quick_fit(log.fillna("null"), group="reviewer")
    assert repr(exported) == repr(quick_fit(log, group="reviewer"))
    with pytest.raises(InputError, match="'null'"):
        quick_fit(log.assign(label=log["label"].mask(log.index < 9, "null")))


def test_a_qualtrics_export(cases, quick_fit):
    model = quick_fit(cases / "qualtrics.csv", **BARE, context="x,score")
    assert "400 held-out cases" in model.answer[-1] and "Qualtrics" in model.warnings[0]
