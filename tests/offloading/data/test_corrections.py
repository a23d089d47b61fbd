"""A table of steps that the user edits and passes back."""

import shutil

import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.offloading import score


@pytest.mark.usefixtures("no_figures")
def test_corrections_make_a_round_trip(examples, tmp_path):
    first = score(examples, text=True)
    first.save(tmp_path / "out")
    unedited = score(examples, corrections=tmp_path / "out/tables/steps.csv", step_size=50)
    assert unedited.table.equals(score(examples, step_size=50).table)
    edited = pd.read_csv(tmp_path / "out/tables/steps.csv")
    edited.loc[1, ["counterfactual_steps", "use"]] = 12, "apply"
    edited.loc[3, ["actor"]] = "human"  # its count is left as it was
    edited.loc[1.5, ["source", "actor", "text"]] = "example_asks.md", "human", "Read the manual"
    second = score(examples, corrections=edited.sort_index(), text=True)
    assert (
        second.steps["counterfactual_steps"].tolist()[:7] == [1, 12, 1, 1, 1, 1, 1]
        and second.steps["use"][1] == "apply"
    )
    assert second.steps["step"].isna().tolist()[:4] == [False, False, True, False]
    assert score(examples, corrections=second.steps, text=True).steps.equals(second.steps)
    for column, value, message in [
        ("step", 99, "no step 99"),
        ("source", "x", "Unknown source"),
        ("place", 99, "has changed"),
        ("step", 1, "twice"),
    ]:
        wrong = first.steps.copy()
        wrong.loc[1, column] = value
        with pytest.raises(InputError, match=message):
            score(examples, corrections=wrong)


def test_corrections_of_the_first_release_still_fit(root, cases, tmp_path):
    (project := tmp_path / "logs/-home-ada-shop").mkdir(parents=True)
    for name in ("typed_mid_turn", "teammate", "rewound"):
        shutil.copy(cases / f"{name}.jsonl", project)
    steps = score(tmp_path / "logs", corrections=root / "tests/formats/corrections-1/steps.csv").steps
    assert steps.query("counted_by == 'user'")[["step", "place", "counterfactual_steps"]].values.tolist() == [
        [4, 10, 7]
    ]
