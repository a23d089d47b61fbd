"""Cases that are unlike the model's log get no decision."""

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.omnimechanism import decide, simulate_log

CASES = simulate_log(200, seed=5)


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
