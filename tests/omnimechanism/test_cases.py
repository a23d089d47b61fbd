"""The cases given to `decide`: those that are unlike the log, and their ids."""

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.omnimechanism import decide, simulate_log

CASES = simulate_log(200, seed=5)
TICKETS = CASES.assign(ticket=20231001000000000 + np.arange(200)[::-1])


@pytest.mark.parametrize(
    ("column", "values"),
    [("confidence", CASES["confidence"] * 100), ("confidence", np.nan), ("ai", CASES["ai"].map(ord)), ("ai", None)],
    ids=["per cent", "empty", "another coding", "no prediction"],
)
def test_cases_unlike_the_log_get_no_decision_and_most_of_them_a_refusal(model, column, values):
    changed = CASES.assign(**{column: values})
    with pytest.raises(InputError, match=f"column '{column}': 200 of 200 cases"):
        decide(model, changed, cost=0.1)
    mixed = pd.concat([changed[:40], CASES[40:]])
    found, expected = (decide(model, cases, cost=1, budget=0.3) for cases in (mixed, CASES[40:]))
    assert found.table[40:].astype(str).equals(expected.table.astype(str)) and found.answer[1] == expected.answer[1]
    assert found.table[:40].drop(columns="problem").isna().all(axis=None)
    assert found.table["problem"][:40].str.startswith(column).all() and found.final(["A"] * 200)[:40].isna().all()
    assert model.predict(mixed).probabilities[:40].isna().all(axis=None)


def test_a_recoded_category_is_refused_even_if_the_log_had_rare_ones(moderation, quick_fit):
    log = moderation(300)
    log.loc[:20, "medium"] = [f"rare {n}" for n in range(21)]
    model = quick_fit(log.assign(note=log.index.astype(str) + "!"), context="confidence,medium,note")
    assert decide(model, log, cost=0.05).table["method"].notna().all()  # without the column that is never used
    with pytest.raises(InputError, match="column 'medium'"):
        decide(model, log.assign(medium=log["medium"].str[0]), cost=0.05)


def test_a_later_log_in_other_units_is_not_evaluated(model):
    with pytest.raises(InputError, match="column 'confidence'"):
        model.evaluate(CASES.assign(confidence=CASES["confidence"] * 100), 0.1)


@pytest.mark.parametrize("form", ["file", "column", "index", "two levels"])
def test_ids_come_back_in_the_table_and_nowhere_else(model, form, tmp_path):
    TICKETS.to_csv(tmp_path / "cases.csv", index=False)
    sources = {
        "file": tmp_path / "cases.csv",
        "column": TICKETS,
        "index": TICKETS.set_index("ticket"),
        "two levels": TICKETS.assign(visit=1).set_index(["ticket", "visit"]),
    }
    decisions = decide(model, sources[form], cost=0.1)
    decisions.save(out := tmp_path / "decided", latex=True)
    saved = pd.read_csv(out / "tables/decisions.csv")
    assert saved["ticket"].equals(TICKETS["ticket"]) and not (out / "tables/decisions.tex").exists()
    assert decisions.table.reset_index()["ticket"].astype(int).equals(TICKETS["ticket"])
    assert "20231001" not in (out / "report.html").read_text() + (out / "manifest.json").read_text()
    assert out.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("key", ["index", "ticket"])
def test_responses_and_costs_meet_the_cases_by_id(model, key):
    every = TICKETS.assign(heard=np.resize(["A", "B", "C"], 200), wage=np.resize([0.0, 9.0], 200))
    cases = every.sample(120, random_state=0)
    other = (every if key == "index" else every.set_index("ticket")).sort_values("x1")
    expected = decide(model, cases, cost=dict.fromkeys(["hidden", "shown", "explained"], "wage"))
    found = decide(model, cases, cost=dict.fromkeys(["hidden", "shown", "explained"], other["wage"]))
    assert found.table.equals(expected.table)
    assert found.final(other["heard"]).equals(expected.final(cases["heard"].tolist()))


def test_responses_for_some_cases_only(model):
    decisions = decide(model, CASES, cost=0)
    assert decisions.final({7: "A"}).equals(decisions.final([None] * 7 + ["A"] + [None] * 192))


def test_responses_with_other_row_numbers_are_refused(model):
    with pytest.raises(InputError, match="does not say which case"):
        decide(model, CASES[100:], cost=0.1).final(pd.Series(["A"] * 100))


def test_a_files_responses_may_come_from_pandas_in_any_order(model, tmp_path):
    CASES.to_csv(tmp_path / "cases.csv", index=False)
    decisions = decide(model, tmp_path / "cases.csv", cost=0.1)
    assert decisions.final(CASES["label"].sort_values()).equals(decisions.final(CASES["label"].tolist()))


def test_a_loss_means_the_same_however_pandas_left_it(model, tmp_path):
    plain = pd.DataFrame([[0, 1, 4], [2, 0, 1], [1, 3, 0]], columns=list("ABC"))
    named = plain.assign(decision=list("ABC"))
    named.to_csv(tmp_path / "loss.csv")
    expected = decide(model, CASES, cost=0.1, loss=plain).table
    for loss in (plain.sort_values("A"), named.set_index("decision"), tmp_path / "loss.csv"):
        assert decide(model, CASES, cost=0.1, loss=loss).table.equals(expected)
    with pytest.raises(InputError, match="a row per decision"):
        decide(model, CASES, cost=0.1, loss=named.set_index("decision").rename_axis("label"))


@pytest.mark.parametrize("digits", [0, 3], ids=["whole", "decimal"])
def test_fractions_against_a_log_in_per_cent_get_no_decision(quick_fit, digits):
    log = simulate_log(400).assign(confidence=np.linspace(0, 100, 400).round(digits))
    model = quick_fit(log, context="x1,confidence")
    with pytest.raises(InputError, match=r"column 'confidence'.*on another scale"):
        decide(model, CASES, cost=0.1)
    percents = CASES.assign(confidence=CASES["confidence"] * 100)
    mixed = decide(model, pd.concat([CASES[:40], percents[40:]]), cost=0.1).table
    assert mixed["method"].isna().tolist() == [True] * 40 + [False] * 160
    for cases in (log, log[:40], log[:1], percents):  # the least confident cases alone are like the log
        assert decide(model, cases, cost=0.1).table["method"].notna().all()


def test_one_empty_propensity_does_not_set_the_column_aside(quick_fit):
    log = simulate_log(300)
    log.loc[(log["method"] == "shown").idxmax(), "propensity"] = np.nan
    with pytest.raises(InputError, match="the propensity is missing"):
        quick_fit(log, context="x1,confidence", propensity=None)
