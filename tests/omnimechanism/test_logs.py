"""Logs as people keep them: what is read, what is refused, and when the verdict is withheld."""

import re

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.core.io.sheets import open_sheet
from omni_nb.omnimechanism import decide, simulate_log
from omni_nb.omnimechanism.data.reader import Roles, read_log
from omni_nb.omnimechanism.method.overlap import find_blind_spot

CONTEXT = "confidence,medium,length"


def changed(log, row, **cells):
    copy = log.astype(dict.fromkeys(cells, object))
    copy.loc[row, list(cells)] = list(cells.values())
    return copy


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"propensity": 0}, "outside"),
        ({"propensity": 1.2}, "outside"),
        ({"propensity": -0.7}, "outside"),
        ({"propensity": None}, "propensity is missing"),
        ({"propensity": "half"}, "half"),
        ({"label": None}, "label is missing"),
        ({"method": None}, "method is missing"),
        ({"response": None}, "response is missing"),
        ({"method": "auto", "response": None}, "--alone"),
        ({"x1": "high"}, "high"),
        ({"x1": np.inf}, "finite"),
    ],
)
def test_a_bad_cell_is_refused_with_its_row(log, quick_fit, tmp_path, cells, message):
    row = log.index[log["method"] == "shown"][5]
    changed(log, row, **cells).to_csv(tmp_path / "log.csv", index=False)
    with pytest.raises(InputError, match=f"log.csv, row {row + 2}, .*{message}"):
        quick_fit(tmp_path / "log.csv")


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t.assign(propensity=np.log(t["propensity"])), {}, "log-probabilities"),
        (lambda t: t, {"context": "x1,label"}, "'label' is the label"),
        (lambda t: t, {"context": "x1,confidnce"}, "Did you mean 'confidence'"),
        (lambda t: t, {"hidden": "hiden"}, "Did you mean 'hidden'"),
        (lambda t: t, {"ai": "confidence"}, "belongs in --context"),
        (lambda t: t, {"base": "forest"}, "Unknown base"),
        (lambda t: t, {"auditors": "bins"}, "Unknown auditor"),
        (lambda t: t, {"group": "ai"}, "3 groups"),
        (lambda t: t.head(20), {}, "At least 40"),
        (lambda t: t.head(0), {}, "no rows"),
        (lambda t: t.assign(label="A"), {}, "only the label"),
        (lambda t: t.assign(response=t["x3"]), {}, "Bin numbers"),
        (lambda t: t.query("method == 'ai_alone'"), {}, "Nobody was asked"),
        (lambda t: t.assign(id=t.index // 50), {"case": "id"}, "already has a row"),
        (lambda t: t.assign(id=t.groupby("method").cumcount()), {"case": "id"}, "differs from the first row"),
    ],
)
def test_an_unusable_log_is_refused(log, quick_fit, change, options, message):
    with pytest.raises(InputError, match=message):
        quick_fit(change(log), **options)


@pytest.mark.parametrize("propensity", ["", "propensity"])
def test_threshold_routing_withholds_the_verdict(moderation, quick_fit, propensity):
    model = quick_fit(moderation(600, lambda c: (c < 0.8) * 1.0), context=CONTEXT, propensity=propensity)
    assert model.withheld and "policies" not in model.tables
    assert re.search(r"confidence is above 0\.(79|8)", model.answer[1]) and "random share" in model.answer[2]
    with pytest.raises(InputError, match="decides nothing. The methods do not overlap"):
        decide(model, moderation(200, seed=1), cost=0)


def test_routing_on_a_column_outside_the_context_is_noticed(moderation, quick_fit):
    log = moderation(600, lambda c: (c < 0.8) * 1.0)
    assert quick_fit(log, context="medium").withheld  # the weights do not add up
    assert (
        "threshold on confidence"
        in quick_fit(changed(log, 3, confidence=None), context="medium", propensity="").answer[1]
    )


def test_hidden_routing_is_found_in_a_sorted_log_and_in_a_later_one(moderation, quick_fit):
    routed = moderation(600, lambda c: (c < 0.8) * 1.0, seed=1).sort_values("confidence")
    assert "threshold on confidence" in quick_fit(routed, context="medium", propensity="").answer[1]
    with pytest.raises(InputError, match="threshold on confidence"):
        quick_fit(moderation(600), context="medium", propensity="").evaluate(routed, 0.05)


@pytest.mark.parametrize("propensity", ["", "propensity"])
def test_a_random_audit_restores_the_verdict(moderation, quick_fit, propensity):
    model = quick_fit(moderation(3000, lambda c: np.where(c < 0.7, 1, 0.05)), context=CONTEXT, propensity=propensity)
    assert not model.withheld and "Overlap is poor" in " ".join(model.warnings)
    assert ("were estimated" in " ".join(model.warnings)) == (not propensity)
    assert model.tables["weights"]["mean_weight"][0] == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize("wording", ["own words", "agreement"])
def test_a_label_that_copies_the_reviewer_withholds_the_verdict(moderation, quick_fit, wording):
    log = moderation(600)
    log["label"] = np.where(log["response"].isna(), log["label"], log["response"] == "remove")
    if wording == "agreement":
        log["response"] = pd.Series(np.where(log["label"] == log["ai"], "agree", "overrule")).where(
            log["response"].notna()
        )
    model = quick_fit(log, context=CONTEXT)
    assert model.withheld and "copy the reviewer" in model.answer[1] and "blind second review" in model.answer[2]
    assert not quick_fit(log, context=CONTEXT, trust_labels=True).withheld


def test_a_label_that_copies_the_unreviewed_ai_withholds_the_verdict(moderation, quick_fit):
    log = moderation(600)
    assert quick_fit(log.assign(label=log["label"].where(log["response"].notna(), log["ai"])), context=CONTEXT).withheld


@pytest.mark.parametrize("fault", ["no answers", "mostly copied", "mostly the AI's", "routed in secret"])
def test_a_partial_fault_withholds_the_verdict(moderation, quick_fit, fault):
    log = moderation(3000, lambda c: np.where(c < 0.75, 0.9, 0.1) if fault == "routed in secret" else 0.5 + 0 * c)
    asked, most = log["response"].notna(), log.index % 10 > 0
    if fault == "mostly the AI's":
        log["label"] = log["label"].mask(~asked & most, log["ai"])
    elif fault != "routed in secret":
        log["label"] = log["label"].mask(asked & most, (log["response"] == "remove").astype(int))
        log["response"] = log["response"].mask(asked & ~most & (fault == "no answers"), "no_answer")
    model = quick_fit(log.drop(columns=["confidence", "propensity"]), context="medium", propensity="")
    assert model.withheld and ("copy the reviewer" if fault == "no answers" else "Among like cases") in model.answer[1]


@pytest.mark.parametrize(("size", "audit"), [(1000, 0.05), (3000, 0.02)])
def test_a_thin_audit_is_no_blind_spot(moderation, size, audit):
    roles = Roles("label", "method", "response", CONTEXT.split(","), "propensity", "ai")
    for seed in range(10):
        reading = read_log(open_sheet(moderation(size, lambda c: np.where(c < 0.7, 1, audit), seed), "log"), roles)
        assert find_blind_spot(reading.log, 1, reading.context, np.random.default_rng(seed)) is None


def test_a_numeric_acceptance_is_not_read_as_a_label(moderation, quick_fit):
    log = moderation(1000)
    accepts = ((log["response"] == "remove") == log["ai"]).astype(int).where(log["response"].notna())
    digits, words = (
        quick_fit(log.assign(response=each), context=CONTEXT) for each in (accepts, accepts.map({0: "no", 1: "yes"}))
    )
    assert digits.answer == words.answer and "accepting or rejecting" in digits.warnings[0]


def test_cases_that_nobody_saw_need_no_group(moderation, quick_fit):
    log = moderation(600).assign(reviewer=lambda t: pd.Series(t.index % 40).where(t["response"].notna()))
    assert not quick_fit(log, context=CONTEXT, group="reviewer").warnings
    assert "One group has" in quick_fit(log.fillna({"reviewer": -1}), context=CONTEXT, group="reviewer").warnings[0]


def test_the_sweep_follows_the_value_of_asking_and_has_your_cost(moderation, quick_fit):
    model = quick_fit(moderation(1000), context=CONTEXT, loss=[[0, 1000], [5, 0]], cost=0.123)
    costs = model.tables["costs"]["cost"]
    assert 0.123 in costs.tolist() and costs.max() <= 5  # deciding 1 never loses more


def test_a_good_reviewer_is_not_a_copy(moderation, quick_fit):
    model = quick_fit(moderation(2000).query("medium == 'text'"), context="confidence")
    assert not model.withheld and not model.warnings


def test_a_rare_class_response_and_method_do_not_break_the_fit(quick_fit):
    log = changed(simulate_log(300), 0, label="Z")
    log = changed(changed(log, 1, method="shown", response="dunno"), 2, method="phone", response="A")
    model = quick_fit(log, base="auto", auditors="tree,task,kernel,projection", hidden="hidden", propensity="")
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


def test_copies_of_the_rows_do_not_narrow_the_interval(moderation, quick_fit):
    logs = [pd.concat([moderation(200)] * copies) for copies in (1, 4)]
    tables = (quick_fit(log, context=CONTEXT).tables["policies"].set_index("policy") for log in logs)
    once, copied = (table.loc["logged", "high"] - table.loc["logged", "low"] for table in tables)
    assert copied == pytest.approx(once, rel=0.1)


def test_an_accent_is_one_name_however_it_is_encoded(moderation, quick_fit):
    log = moderation(300)
    log["method"] = log["method"].mask(log["response"].notna(), np.resize(["v\u00e9rifier", "ve\u0301rifier"], 300))
    assert list(quick_fit(log, context=CONTEXT).methods) == ["ai_alone", "v\u00e9rifier"]


def test_files_and_frames_give_the_same_model(moderation, quick_fit, tmp_path):
    log = moderation(300).round(4).assign(flag=lambda t: t["length"] > 50, ai=lambda t: t["ai"].astype(float))
    log.to_csv(tmp_path / "log.csv", sep=";", decimal=",", index=False, na_rep="NA")
    log.to_parquet(tmp_path / "log.parquet")
    sources = [log, tmp_path / "log.csv", tmp_path / "log.parquet"]
    found = [
        quick_fit(a, context=f"{CONTEXT},flag").predict(b).probabilities
        for a, b in zip(sources, sources[1:] + sources[:1], strict=True)
    ]
    assert all(each.to_numpy() == pytest.approx(found[0].to_numpy()) for each in found)


def test_capitals_change_nothing(moderation, quick_fit):
    clean = moderation(600).replace({"label": {0: "keep", 1: "remove"}, "ai": {0: "keep", 1: "remove"}})
    untidy = clean.copy()
    for column in ("label", "ai", "method", "response", "medium"):
        untidy.loc[::3, column] = untidy.loc[::3, column].str.upper()
    expected, found = (quick_fit(each, context=CONTEXT) for each in (clean, untidy))
    assert found.answer == expected.answer and found.labels == ["keep", "remove"]
    assert "'KEEP' as 'keep'" in " ".join(found.warnings)
