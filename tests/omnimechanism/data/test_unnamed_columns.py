"""With no further option, a verdict is right or the log is refused."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.core.io.sheets import open_sheet
from omni_nb.omnimechanism import fit, simulate_log
from omni_nb.omnimechanism.data.reader import Roles, read_log
from omni_nb.omnimechanism.data.unnamed_columns import rival_predictions, with_usual_columns

BARE = {"ai": None, "propensity": None}


def gain(model):
    return model.tables["policies"].set_index("policy").loc["not asking", ["gain", "gain_low", "gain_high"]].tolist()


def test_the_columns_ai_and_propensity_take_their_roles(log):
    roles = with_usual_columns(open_sheet(log, "log"), Roles("label", "method", "response", ["x1", "confidence"]))
    assert (roles.ai, roles.propensity) == ("ai", "propensity")


@pytest.mark.long
def test_the_columns_ai_and_propensity_need_no_flags(log):
    unflagged = partial(fit, log, label="label", method="method", response="response", context="x1,confidence")
    model = unflagged()
    assert gain(model) == gain(unflagged(ai="ai", propensity="propensity")) and not model.warnings
    known = unflagged(base="logistic,xgboost,structured", auditors="tree,task,kernel")
    assert gain(known) == pytest.approx([0.155, 0.119, 0.192], abs=0.005)


@pytest.mark.parametrize(
    ("name", "coding"), [("guess", str), ("guess", str.lower), ("ai", ord), ("model_output", ord)], ids=repr
)
def test_an_unused_column_that_beats_not_asking_is_refused_and_the_remedy_works(log, quick_fit, name, coding):
    renamed = log.drop(columns="ai").assign(**{name: log["ai"].map(coding)})
    with pytest.raises(InputError, match=f"unused column '{name}' errs on 39.6%"):
        quick_fit(renamed, **BARE, context="x1,confidence")
    sheet = open_sheet(renamed, "log")
    remedied = with_usual_columns(sheet, Roles("label", "method", "response", ["x1", "x2", "confidence", name]))
    assert not rival_predictions(sheet, remedied, read_log(sheet, remedied))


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


def test_one_empty_propensity_does_not_set_the_column_aside(quick_fit):
    log = simulate_log(300)
    log.loc[(log["method"] == "shown").idxmax(), "propensity"] = np.nan
    with pytest.raises(InputError, match="the propensity is missing"):
        quick_fit(log, context="x1,confidence", propensity=None)
