"""When a log cannot support a verdict, and when it can."""

import re

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.omnimechanism import decide

CONTEXT = "confidence,medium,length"


@pytest.mark.parametrize("propensity", ["", "propensity"])
def test_threshold_routing_withholds_the_verdict(moderation, quick_fit, propensity):
    model = quick_fit(moderation(600, lambda c: (c < 0.8) * 1.0), context=CONTEXT, propensity=propensity)
    assert model.withheld and "policies" not in model.tables
    assert re.search(r"confidence is above 0\.(79|8)", model.answer[1]) and "random share" in model.answer[2]
    with pytest.raises(InputError, match="decides nothing. The methods do not overlap"):
        decide(model, moderation(200, seed=1), cost=0)


def test_routing_on_a_column_outside_the_context_is_noticed(moderation, diagnosed):
    log = moderation(600, lambda c: (c < 0.8) * 1.0)
    assert "The weights of review average" in diagnosed(log, context="medium").objections[0]
    log.loc[3, "confidence"] = np.nan
    assert "threshold on confidence" in diagnosed(log, context="medium", propensity="").objections[0]


def test_hidden_routing_is_found_in_a_sorted_log_and_in_a_later_one(moderation, diagnosed, quick_fit):
    routed = moderation(600, lambda c: (c < 0.8) * 1.0, seed=1).sort_values("confidence")
    assert "threshold on confidence" in diagnosed(routed, context="medium", propensity="").objections[0]
    with pytest.raises(InputError, match="threshold on confidence"):
        quick_fit(moderation(600), context="medium", propensity="").evaluate(routed, 0.05)


@pytest.mark.parametrize("propensity", ["", "propensity"])
def test_a_random_audit_restores_the_verdict(moderation, diagnosed, propensity):
    found = diagnosed(moderation(3000, lambda c: np.where(c < 0.7, 1, 0.05)), context=CONTEXT, propensity=propensity)
    assert not found.objections and "Overlap is poor" in " ".join(found.warnings)
    assert ("were estimated" in " ".join(found.warnings)) == (not propensity)
    assert found.log.weight[1].mean() == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize("wording", ["own words", "agreement"])
def test_a_label_that_copies_the_reviewer_withholds_the_verdict(moderation, diagnosed, wording):
    log = moderation(600)
    log["label"] = np.where(log["response"].isna(), log["label"], log["response"] == "remove")
    if wording == "agreement":
        log["response"] = pd.Series(np.where(log["label"] == log["ai"], "agree", "overrule")).where(
            log["response"].notna()
        )
    objection, remedy = diagnosed(log, context=CONTEXT).objections
    assert "copy the reviewer" in objection and "blind second review" in remedy
    assert not diagnosed(log, context=CONTEXT, trust_labels=True).objections


def test_a_label_that_copies_the_unreviewed_ai_withholds_the_verdict(moderation, diagnosed):
    log = moderation(600)
    log["label"] = log["label"].where(log["response"].notna(), log["ai"])
    assert "copy the AI" in diagnosed(log, context=CONTEXT).objections[0]


@pytest.mark.parametrize("fault", ["no answers", "mostly copied", "mostly the AI's", "routed in secret"])
def test_a_partial_fault_withholds_the_verdict(moderation, diagnosed, fault):
    log = moderation(3000, lambda c: np.where(c < 0.75, 0.9, 0.1) if fault == "routed in secret" else 0.5 + 0 * c)
    asked = log["response"].notna()
    most = log.index % 10 > 0
    if fault == "mostly the AI's":
        log["label"] = log["label"].mask(~asked & most, log["ai"])
    elif fault != "routed in secret":
        log["label"] = log["label"].mask(asked & most, (log["response"] == "remove").astype(int))
        log["response"] = log["response"].mask(asked & ~most & (fault == "no answers"), "no_answer")
    found = diagnosed(log.drop(columns=["confidence", "propensity"]), context="medium", propensity="")
    assert ("copy the reviewer" if fault == "no answers" else "Among like cases") in found.objections[0]


def test_labels_that_nearly_always_copy_the_reviewer_withhold_the_verdict(log, quick_fit):
    shown = log.query("method == 'shown'")
    copied = shown.assign(label=shown["response"].where(np.arange(len(shown)) % 20 > 0, shown["label"]))
    assert "99.1%" in quick_fit(copied, propensity=None).answer[1]
    assert not quick_fit(copied, propensity=None, trust_labels=True).withheld


def test_a_good_reviewer_is_not_a_copy(moderation, diagnosed):
    found = diagnosed(moderation(2000).query("medium == 'text'"), context="confidence")
    assert not found.objections and not found.warnings


@pytest.mark.parametrize("values", [1, 4], ids=["one for each label", "several"])
def test_a_context_that_gives_the_label_away_withholds_the_verdict(log, quick_fit, values):
    log = log.head(600)
    leaking = log.assign(code=log["label"].str.lower() + (log.index % values).astype(str))
    model = quick_fit(leaking, context="x1,code", loss=[[0, 1, 2], [1, 0, 1], [2, 1, 0]])
    assert model.withheld and "gives the label away" in model.answer[1] and "policies" not in model.tables


def test_weights_that_average_too_much_withhold_the_verdict(log, diagnosed):
    halved = log.assign(propensity=log["propensity"] / 2)
    assert "average 2.0" in diagnosed(halved).objections[0]
    assert not diagnosed(halved, propensity="").objections


def test_cases_that_nobody_saw_need_no_group(moderation, diagnosed):
    log = moderation(600).assign(reviewer=lambda t: pd.Series(t.index % 40).where(t["response"].notna()))
    assert not diagnosed(log, context=CONTEXT, group="reviewer").warnings
    assert "One group has" in diagnosed(log.fillna({"reviewer": -1}), context=CONTEXT, group="reviewer").warnings[0]


def test_a_good_reviewer_of_ten_labels_is_not_taken_for_a_copy(diagnosed):
    """A table from the response and the AI's answer has a cell for each of their few mistakes."""
    rng = np.random.default_rng(0)
    label = rng.integers(10, size=500)
    ai, said = (np.where(rng.random(500) < wrong, rng.integers(10, size=500), label) for wrong in (0.08, 0.05))
    log = pd.DataFrame({"x": rng.random(500), "ai": ai, "response": said, "label": label})
    assert not diagnosed(log.assign(method="review", propensity=1), context="x").objections
    assert diagnosed(log.assign(method="review", propensity=1, label=said), context="x").objections


def test_heavy_cases_that_all_go_the_models_way_are_no_sign_of_copying(diagnosed):
    """One case in 25 of the sure ones is reviewed, and by luck the AI is right on all 80."""
    rng = np.random.default_rng(0)
    is_asked = np.arange(2000) % 25 == 0
    ai = rng.integers(2, size=2000)
    label = np.where(~is_asked & (rng.random(2000) < 0.04), 1 - ai, ai)
    log = pd.DataFrame({"x": rng.random(2000), "ai": ai, "label": label, "propensity": np.where(is_asked, 0.04, 0.96)})
    log = log.assign(method=np.where(is_asked, "review", "ai_alone"), response=rng.integers(2, size=2000))
    assert not diagnosed(log, context="x").objections
