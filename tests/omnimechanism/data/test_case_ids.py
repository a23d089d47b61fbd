"""The cases' ids come back, and costs and responses meet the cases by them."""

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.omnimechanism import decide, simulate_log

CASES = simulate_log(200, seed=5)
TICKETS = CASES.assign(ticket=20231001000000000 + np.arange(200)[::-1])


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
