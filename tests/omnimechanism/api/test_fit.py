"""What a fit finds in logs whose truth we know."""

import numpy as np
import pandas as pd
import pytest

from omni_nb.omnimechanism import simulate_log

CONTEXT = "confidence,medium,length"


@pytest.mark.long
def test_it_learns_whom_to_ask_in_another_world(moderation, quick_fit):
    model = quick_fit(moderation(3000), context="confidence,medium,length", base="auto", auditors="tree,task,kernel")
    cases = pd.DataFrame(
        {"confidence": [0.6, 0.6, 0.99], "medium": ["text", "video", "text"], "length": np.nan, "ai": 1}
    )
    table = model.predict(cases).decide(0.1).table
    assert table["method"].tolist() == ["review", "ai_alone", "ai_alone"]
    assert table.loc[0, ["decision_if_keep", "decision_if_remove"]].tolist() == ["0", "1"]
    exact = 0.5 * 0.25 + 0.5 * (0.7 * 0.15 + 0.3 * 0.075)  # never ask on video; on text, ask below a confidence of 0.85
    fresh = model.evaluate(moderation(20_000, seed=1), 0.1).set_index("policy")
    assert fresh.loc["ours", "risk"] == pytest.approx(exact, abs=0.012)
    assert fresh.loc[["always review", "not asking"], "risk"].tolist() == pytest.approx([0.25, 0.25], abs=0.015)


def test_useless_reviewers_are_not_worth_asking(moderation, quick_fit):
    log = moderation(4000).query("medium == 'video'")
    model = quick_fit(log, context="confidence,length", base="auto")
    assert "does not show that asking is worth it" in model.answer[0]


def test_sway_is_found_only_where_it_is(model, quick_fit):
    measured = model.tables["impressionability"].set_index(["method", "measure"])
    assert measured.loc[("shown", "pull, AI wrong"), "low"] > 0
    log = (
        simulate_log(6000)
        .query("method == 'hidden'")
        .assign(method=lambda t: np.resize(["hidden", "shown"], len(t)), propensity=0.5)
    )
    null = quick_fit(log, hidden="hidden").tables["impressionability"].set_index("measure")
    assert null.loc["pull, AI wrong", "low"] < 0 < null.loc["pull, AI wrong", "high"]
    assert null.loc["shift", "value"] == pytest.approx(null.loc["shift", "shuffled"], abs=0.04)


def test_the_sweep_follows_the_value_of_asking_and_has_your_cost(moderation, quick_fit):
    model = quick_fit(moderation(1000), context=CONTEXT, loss=[[0, 1000], [5, 0]], cost=0.123)
    costs = model.tables["costs"]["cost"]
    assert 0.123 in costs.tolist() and costs.max() <= 5  # deciding 1 never loses more


@pytest.mark.parametrize("base", ["logistic", pytest.param("auto", marks=pytest.mark.long)])
def test_a_rare_class_response_and_method_do_not_break_the_fit(quick_fit, base):
    log = simulate_log(300)
    log.loc[0, "label"] = "Z"
    log.loc[1, ["method", "response"]] = ["shown", "dunno"]
    log.loc[2, ["method", "response"]] = ["phone", "A"]
    model = quick_fit(log, base=base, auditors="tree,task,kernel,projection", hidden="hidden", propensity="")
    assert (
        model.labels == ["A", "B", "C", "Z"]
        and "dunno" in model.methods["shown"]
        and "dunno" not in model.methods["hidden"]
    )
    assert "phone was seen in fewer than 20" in " ".join(model.warnings)
    assert "phone" not in set(model.predict(log).decide(0).table["method"])


def test_before_and_after_with_no_rows_for_the_ai_alone(moderation, quick_fit):
    before = moderation(800, lambda c: 1 + 0 * c).assign(method="first", id=range(800), person=lambda t: t["id"] % 40)
    before["response"] = (before["response"] == "remove").astype(int)
    after = before.assign(method="second", response=before["response"].where(before["id"] % 2 == 0, before["ai"]))
    options = {"case": "id", "group": "person", "hidden": "first", "alone": "auto", "propensity": ""}
    model = quick_fit(pd.concat([before, after]), context=CONTEXT, **options)
    assert list(model.methods) == ["auto", "first", "second"] and not model.warnings
    wrong = before["ai"] != before["label"]
    pull = ((after["response"] == after["ai"]) * 1 - (before["response"] == before["ai"]))[wrong].mean()
    assert model.tables["impressionability"].set_index("measure").loc["pull, AI wrong", "value"] == pytest.approx(pull)
    logged = model.tables["policies"].set_index("policy").loc["logged", "risk"]
    assert logged == pytest.approx((after["response"] != after["label"]).mean() + 0.05)
    assert quick_fit(pd.concat([after, before]), context=CONTEXT, **options).answer == model.answer


@pytest.mark.long
def test_the_numbers_do_not_depend_on_jobs(quick_fit):
    one, two = (quick_fit(simulate_log(3100), auditors="kernel", jobs=jobs) for jobs in (1, 2))
    assert one.tables["costs"].equals(two.tables["costs"])
