"""Logs as people keep them: what is read, and what is refused."""

import numpy as np
import pytest

from omni_nb import InputError
from omni_nb.omnimechanism import simulate_log

CONTEXT = "confidence,medium,length"
BARE = {"ai": None, "propensity": None}


def contents(reading):
    """All that a fit takes from a reading."""
    log = reading.log
    _, group = np.unique(log.group, return_inverse=True)  # only the order of their numbers matters
    arrays = (log.cases.x, log.cases.ai, log.label, log.response, log.weight, group, reading.logged)
    return log.layout, [array.tolist() for array in arrays]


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
    spoilt = log.astype(dict.fromkeys(cells, object))
    spoilt.loc[row, list(cells)] = list(cells.values())
    spoilt.to_csv(tmp_path / "log.csv", index=False)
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


def test_a_numeric_acceptance_is_not_read_as_a_label(moderation, quick_fit):
    log = moderation(1000)
    accepts = ((log["response"] == "remove") == log["ai"]).astype(int).where(log["response"].notna())
    digits, words = (
        quick_fit(log.assign(response=each), context=CONTEXT) for each in (accepts, accepts.map({0: "no", 1: "yes"}))
    )
    assert digits.answer == words.answer and "accepting or rejecting" in digits.warnings[0]


def test_an_accent_is_one_name_however_it_is_encoded(moderation, read):
    log = moderation(300)
    log["method"] = log["method"].mask(log["response"].notna(), np.resize(["v\u00e9rifier", "ve\u0301rifier"], 300))
    assert read(log, context=CONTEXT).log.layout.methods == ["ai_alone", "v\u00e9rifier"]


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


def test_capitals_change_nothing(moderation, read):
    clean = moderation(600).replace({"label": {0: "keep", 1: "remove"}, "ai": {0: "keep", 1: "remove"}})
    untidy = clean.copy()
    for column in ("label", "ai", "method", "response", "medium"):
        untidy.loc[::3, column] = untidy.loc[::3, column].str.upper()
    found = read(untidy, context=CONTEXT)
    assert contents(found) == contents(read(clean, context=CONTEXT)) and found.log.layout.labels == ["keep", "remove"]
    assert "'KEEP' as 'keep'" in " ".join(found.warnings)


def test_an_ai_in_another_coding_is_refused(moderation, quick_fit):
    log = moderation(300)
    with pytest.raises(InputError, match="written as the labels are"):
        quick_fit(log.assign(ai=(log.index % 3 == 0) + 1), context="confidence")


def test_null_is_no_label_response_or_reviewer(read):
    log = simulate_log(400).assign(reviewer=lambda t: ("r" + (t.index % 40).astype(str)).where(t["response"].notna()))
    exported = read(log.fillna("null"), group="reviewer")
    assert contents(exported) == contents(read(log, group="reviewer")) and not exported.warnings
    with pytest.raises(InputError, match="'null'"):
        read(log.assign(label=log["label"].mask(log.index < 9, "null")))


def test_a_qualtrics_export(cases, quick_fit):
    model = quick_fit(cases / "qualtrics.csv", **BARE, context="x,score")
    assert "400 held-out cases" in model.answer[-1] and "Qualtrics" in model.warnings[0]
