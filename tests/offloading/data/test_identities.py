"""Which rows of a table are one person."""

from importlib import import_module

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.offloading import compare


@pytest.fixture(autouse=True)
def no_power(monkeypatch):
    """No test here reads the power, which takes most of a comparison's time."""
    monkeypatch.setattr(import_module("omni_nb.offloading.api.compare"), "power_table", lambda *_: None)


@pytest.mark.parametrize("header", ["participant_id", "Participant ID", "subject", "workerId", "PROLIFIC_PID", "id"])
def test_repeated_people_are_found_by_their_column(cases, header):
    table = pd.read_csv(cases / "repeated.csv").rename(columns={"participant_id": header})
    test = compare(table.sample(frac=1, random_state=0), group="group").tests.iloc[0]
    assert (test["n"], test["n_reference"], round(test["p"], 3)) == (6, 6, 0.284)


def test_repeated_people_in_an_index_or_under_any_header(cases):
    table = pd.read_csv(cases / "repeated.csv")
    for name in ("participant", None):
        indexed = table.set_index("participant_id").rename_axis(name)
        assert compare(indexed, group="group").tests["n"].item() == 6
    odd = table.rename(columns={"participant_id": "pseudonym"})
    with pytest.raises(InputError, match="'pseudonym' has only 12 values"):
        compare(odd, group="group")
    assert compare(odd, group="group", participant="pseudonym").tests["n"].item() == 6
    assert compare(odd.assign(participant=range(72)), group="group").tests["n"].item() == 36
    with pytest.raises(InputError, match="'pseudonym'"):
        compare(odd.assign(group=["a", "b"] * 36), group="group")


def test_leftover_row_numbers_are_nobody_s_id(people, tmp_path):
    stacked = pd.concat([part.reset_index(drop=True) for _, part in people.groupby("arm")])
    stacked.to_csv(tmp_path / "stacked.csv")
    expected = compare(people, group="arm").tests["p"].tolist()
    for table in (stacked, stacked.reset_index(), tmp_path / "stacked.csv"):
        assert compare(table, group="arm").tests["p"].tolist() == pytest.approx(expected)


def test_groups_that_number_their_own_people(cases):
    table = pd.read_csv(cases / "numbered.csv")
    for ids in (table["participant"], table["participant"].map("P{:02}".format)):
        found = compare(table.assign(participant=ids, quiz=range(22)), group="group", outcome="quiz")
        assert found.tests[["test", "n", "n_reference"]].values.tolist() == [["Welch", 14, 8]]
        assert found.tests["difference"].item() == pytest.approx(0.106, abs=0.0005)
        assert found.reliance["participant"].tolist() == ids.astype(str).tolist()
    with pytest.raises(InputError, match="remove those above 8"):
        compare(table.query("participant <= 9"), group="group")
    assert compare(table.query("participant <= 8"), group="group").tests["test"].item() == "paired"


@pytest.mark.parametrize("column", ["sid", "record_id"])
def test_numbers_that_repeat_under_an_id_s_heading_are_people(people, column):
    found = compare(people.assign(**{column: 100 + np.arange(24) // 2}), group="arm").tests.iloc[0]
    assert (found["n"], found["n_reference"]) == (5, 7)


def test_other_repeated_ids_and_shared_names_are_asked_about(people):
    with pytest.raises(InputError, match="'account_id' has only 12 values"):
        compare(people.assign(account_id=100 + np.arange(24) // 2), group="arm")
    namesakes = people.assign(participant_id=range(24), participant_name=list("aabcdefghijklmnopqrstuvw"))
    with pytest.raises(InputError, match="'participant_name' has 23 people"):
        compare(namesakes, group="arm")
