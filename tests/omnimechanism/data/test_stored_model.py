"""A model is stored whole, and every released format opens."""

import json
import shutil

import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

from omni_nb import InputError
from omni_nb.omnimechanism import Model, decide, simulate_log
from omni_nb.omnimechanism.data.stored_model import KINDS

CASES = simulate_log(200, seed=1)
COST = {"hidden": 0.05, "shown": 0.05, "explained": 0.1}


def test_a_reloaded_model_is_the_same(model, saved):
    again = Model.load(saved)
    assert again.predict(CASES).probabilities.equals(model.predict(CASES).probabilities)
    assert decide(saved, CASES, cost=COST).table.equals(decide(model, CASES, cost=COST).table)
    assert repr(again) == repr(model) and all(again.tables[name].equals(table) for name, table in model.tables.items())


def test_every_kind_is_in_a_stored_format(root):
    stored = "".join(path.read_text() for path in root.glob("tests/formats/omnimechanism-*/*.json"))
    assert all(f'"kind": "{kind.__name__}"' in stored for kind in KINDS)


def test_format_2_still_knows_its_own_log(root):
    with pytest.raises(InputError, match="was fitted on cases"):
        Model.load(root / "tests/formats/omnimechanism-2").evaluate(simulate_log(300).head(100), 0.05)


@pytest.mark.parametrize("version", ["1", "2", "3", "3-network"])
def test_a_stored_format_opens_whole_and_decides_as_it_did(version, root, tmp_path):
    folder = root / f"tests/formats/omnimechanism-{version}"
    model = Model.load(folder)
    expected = pd.read_csv(folder / "expected.csv")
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
        ("model.json", lambda data: data.replace(b'"format": 3', b'"format": 4'), "Upgrade"),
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
