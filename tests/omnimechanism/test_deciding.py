"""`decide`, stored models, and both commands."""

import inspect
import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

from omni_nb import InputError, omnimechanism
from omni_nb.cli import omnimechanism as commands
from omni_nb.omnimechanism import Model, decide, simulate_log
from omni_nb.omnimechanism.api.model import KINDS

CASES = simulate_log(200, seed=1)
COST = {"hidden": 0.05, "shown": 0.05, "explained": 0.1}


@pytest.fixture(scope="module")
def saved(model, tmp_path_factory):
    model.save(folder := tmp_path_factory.mktemp("saved") / "model")
    return folder


def test_the_commands(cli, log, tmp_path):
    log.head(500).to_csv(tmp_path / "log.csv", index=False)
    CASES.assign(wage=np.resize([0.0, 9.0], 200)).to_csv(tmp_path / "cases.csv", index=False)
    (tmp_path / "loss.csv").write_text("decision,C,B,A,note\nA,1,1,0,\nB,1,0,1,\nC,0,1,1,\nrefer,0.2,0.2,0.2,slow\n")
    roles = "--label label --method method --response response --context x1,x2,x5 --ai ai --hidden hidden"
    done = cli(*f"omnimechanism fit log.csv {roles} --out model".split())
    assert "Asking is worth it" in done.stdout and "sway" in (tmp_path / "model/report.html").read_text()
    deciding = "omnimechanism decide model cases.csv --cost hidden=wage --cost shown=inf --cost explained=wage".split()
    cli(*deciding, "--loss", "loss.csv", "--out", "decided")
    table = pd.read_csv(tmp_path / "decided/tables/decisions.csv")
    assert table["row"].tolist() == list(range(2, 202)) and "refer" in set(table["decision"])
    assert set(table["method"][1::2]) == {"ai_alone"} and set(table["method"]) == {"ai_alone", "hidden", "explained"}
    assert (table["decision"].isna() == table["decision_if_A"].notna()).all()
    assert "omnimechanism fit" in cli(*deciding, "--out", "model", code=2).stderr and Model.load(tmp_path / "model")
    assert "METHOD=X" in cli(*deciding, "--cost", "0.1", "--out", "other", code=2).stderr


@pytest.mark.parametrize("name", ["fit", "decide"])
def test_command_defaults_are_the_librarys(name):
    flags, options = (inspect.signature(getattr(each, name)).parameters for each in (commands, omnimechanism))
    assert flags.keys() - options.keys() - {"scheduler", "encoding"} == {"out", "latex"}
    defaults = {each: ",".join(o.default) if isinstance(o.default, tuple) else o.default for each, o in options.items()}
    assert all(flags[each].default == defaults[each] for each in flags.keys() & options.keys())


def test_torch_is_not_loaded():
    code = "import sys, omni_nb.omnimechanism; assert 'torch' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_reloaded_model_is_the_same(model, saved):
    again = Model.load(saved)
    assert again.predict(CASES).probabilities.equals(model.predict(CASES).probabilities)
    assert decide(saved, CASES, cost=COST).table.equals(decide(model, CASES, cost=COST).table)
    assert repr(again) == repr(model) and all(again.tables[name].equals(table) for name, table in model.tables.items())


def test_every_kind_is_in_a_stored_format(root):
    stored = "".join(path.read_text() for path in root.glob("tests/formats/omnimechanism-*/model.json"))
    assert all(f'"kind": "{kind.__name__}"' in stored for kind in KINDS)


def test_format_2_still_knows_its_own_log(root):
    with pytest.raises(InputError, match="was fitted on cases"):
        Model.load(root / "tests/formats/omnimechanism-2").evaluate(simulate_log(300).head(100), 0.05)


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_format_opens_whole_and_decides_as_it_did(version, root, tmp_path):
    folder = root / f"tests/formats/omnimechanism-{version}"
    model, expected = Model.load(folder), pd.read_csv(folder / "expected.csv")
    table = decide(model, expected, cost=0.05).table
    assert table["method"].equals(expected["method"])
    assert table["expected_loss"].to_numpy() == pytest.approx(expected["expected_loss"].to_numpy(), abs=1e-5)
    model.save(tmp_path / "again")
    assert Model.load(tmp_path / "again").answer == model.answer and (tmp_path / "again/figures/costs.png").exists()


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("model.safetensors", lambda data: data[:-9], "damaged"),
        ("model.json", lambda data: data[:500], "damaged"),
        ("model.json", lambda data: data.replace(b'"x1"', b'"x2"'), "was edited"),
        ("model.json", lambda data: data.replace(b'"format": 2', b'"format": 3'), "Upgrade"),
        ("model.json", lambda data: json.dumps({"format": 1}).encode(), "another kind"),
    ],
)
def test_a_spoilt_model_is_refused(saved, tmp_path, name, change, message):
    copy = shutil.copytree(saved, tmp_path / "copy")
    (copy / name).write_bytes(change((copy / name).read_bytes()))
    with pytest.raises(InputError, match=message):
        Model.load(copy)


def test_your_own_base_decides_but_is_never_pickled(log, quick_fit, tmp_path):
    model = quick_fit(log.head(400), base=GaussianNB())
    assert len(decide(model, CASES, cost=0.05).table) == 200
    with pytest.warns(UserWarning, match="pickle"):
        model.save(tmp_path / "own")
    assert (tmp_path / "own/report.html").exists() and not (tmp_path / "own/model.json").exists()


def test_the_numbers_do_not_depend_on_jobs(quick_fit):
    one, two = (quick_fit(simulate_log(3100), auditors="kernel", jobs=jobs) for jobs in (1, 2))
    assert one.tables["costs"].equals(two.tables["costs"])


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


def test_scaling_the_loss_and_costs_together_changes_nothing(model):
    forecast, loss = model.predict(CASES), np.array([[0, 1, 4], [2, 0, 1], [1, 3, 0.0]])
    plain, scaled = (forecast.decide(0.125 * k, loss=k * loss - 5).table.iloc[:, :-2] for k in (1, 1024))
    assert plain.equals(scaled) and not plain.equals(forecast.decide(0.125).table.iloc[:, :-2])


def test_a_budget_is_spent_but_not_exceeded(model):
    table = decide(model, CASES, cost={"hidden": 2, "shown": 2, "explained": 3}, budget=0.5).table
    assert 0.5 - 3 / 200 < table["cost"].mean() <= 0.5


def test_the_final_decision_follows_the_table(model):
    decisions = decide(model, CASES, cost=COST)
    table, heard = decisions.table, np.resize(["A", "B", "C", None], 200)
    expected = [
        row["decision"] if row["method"] == "ai_alone" else row.get(f"decision_if_{r}")
        for (_, row), r in zip(table.iterrows(), heard, strict=True)
    ]
    assert decisions.final(heard).fillna("").tolist() == pd.Series(expected).fillna("").tolist()
    with pytest.raises(InputError, match="'D' is not a response"):
        decisions.final(["D"] * 200)


def test_a_cases_decision_does_not_depend_on_the_others(model):
    whole, alone = (decide(model, cases, cost=COST).table.loc[7] for cases in (CASES, CASES.iloc[7:8]))
    assert whole["method"] == alone["method"] and whole["expected_loss"] == pytest.approx(alone["expected_loss"])
