"""Losses and costs as users write them."""

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.omnimechanism import decide, simulate_log

CASES = simulate_log(200, seed=1)
COST = {"hidden": 0.05, "shown": 0.05, "explained": 0.1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cost": {"hidden": 0.1}}, "No cost is given for explained, shown"),
        ({"cost": COST | {"shwn": 0.1}}, "Did you mean 'shown'"),
        ({"cost": COST | {"shown": -1}}, "not negative"),
        ({"cost": COST | {"shown": np.nan}}, "must be a number"),
        ({"cost": COST | {"shown": [0.1, 0.2]}}, "each of the 200 cases"),
        ({"cost": COST | {"shown": "x1"}}, "row .*column 'x1'"),
        ({"cost": [0.1, 0.1, 0.1]}, "by name"),
        ({"cost": dict.fromkeys(["ai_alone", *COST], np.inf)}, "every method is ruled out"),
        ({"loss": np.eye(2)}, r"shape \(2, 2\)"),
        ({"loss": [[0, 1, 1], [1, 0, np.nan], [1, 1, 0]]}, "Row 1"),
        ({"loss": pd.DataFrame({"d": ["x"], "A": 0, "B": 1})}, "each label: A, B, C"),
        ({"loss": pd.DataFrame({"d": ["x", "x"], "A": 0, "B": 1, "C": 1})}, "row 1.*already has a row"),
        ({"loss": pd.DataFrame({"d": ["x", "y"], "A": [0, None], "B": 1, "C": 1})}, "row 1.*missing"),
        ({"loss": pd.DataFrame({"d": ["x"], "A": 0, "B": 1, "C": 1, "D": 1})}, "each label: A, B, C"),
        ({"loss": pd.DataFrame({"label": ["A"], "A": 0, "B": 1, "C": 1})}, "a row per decision"),
        ({"budget": -0.1}, "at least 0"),
        ({"budget": np.nan}, "finite"),
    ],
)
def test_a_bad_task_is_refused(model, options, message):
    with pytest.raises(InputError, match=message):
        decide(model, CASES, **{"cost": COST} | options)


def test_a_loss_means_the_same_however_pandas_left_it(model, tmp_path):
    plain = pd.DataFrame([[0, 1, 4], [2, 0, 1], [1, 3, 0]], columns=list("ABC"))
    named = plain.assign(decision=list("ABC"))
    named.to_csv(tmp_path / "loss.csv")
    expected = decide(model, CASES, cost=0.1, loss=plain).table
    for loss in (plain.sort_values("A"), named.set_index("decision"), tmp_path / "loss.csv"):
        assert decide(model, CASES, cost=0.1, loss=loss).table.equals(expected)
    with pytest.raises(InputError, match="a row per decision"):
        decide(model, CASES, cost=0.1, loss=named.set_index("decision").rename_axis("label"))
