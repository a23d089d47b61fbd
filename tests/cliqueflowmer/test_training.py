"""Training, resuming, and the stored model."""

import json
import shutil
import subprocess
import time

import numpy as np
import pandas as pd
import pytest
from ase.build import bulk

from omni_nb import InputError, RunError
from omni_nb.cliqueflowmer import Model, optimize, train
from omni_nb.cliqueflowmer.data.checkpoint_files import SHIPPED, load_checkpoint


def test_a_maximised_target_goes_up(heavy, salts):
    found = optimize(salts[:12], model=heavy, keep=3, progress=False)
    assert np.mean([each.get_masses().mean() for each in found.crystals]) > salts["mass"][:12].max()
    assert found.table["predicted"].is_monotonic_decreasing


def test_a_saved_model_predicts_the_same(heavy, salts, tmp_path):
    heavy.save(tmp_path / "model")
    again = Model.load(tmp_path / "model")
    pd.testing.assert_frame_equal(again.predict(salts), heavy.predict(salts))
    assert again.predict(salts)["predicted"].corr(salts["mass"]) > 0.9
    assert "maximises mass" in (tmp_path / "model" / "MODEL_CARD.md").read_text() and repr(again) == repr(heavy)


def test_a_killed_run_resumes_to_the_same_weights(salts, cli, program, tmp_path):
    salts.to_csv(tmp_path / "salts.csv")
    command = "cliqueflowmer train salts.csv --target mass --preset tiny --steps 80 -p batch_size 8 --out".split()
    running = subprocess.Popen([program, *command, "killed"], cwd=tmp_path, stderr=subprocess.DEVNULL)
    while running.poll() is None and not list(tmp_path.glob("cache/state/*.safetensors")):
        time.sleep(0.02)
    running.kill()
    assert running.wait() != 0 and not (tmp_path / "killed").exists()
    resumed = cli(*command, "resumed")
    assert "Training   0%" not in resumed.stderr
    whole = train(salts, "mass", preset="tiny", settings={"steps": 80, "batch_size": 8}, resume=False, progress=False)
    whole.save(tmp_path / "whole")
    assert len({(tmp_path / name / "weights.safetensors").read_bytes() for name in ("resumed", "whole")}) == 1


def test_a_damaged_state_is_trained_again(salts, tmp_path, monkeypatch):
    monkeypatch.setenv("OMNI_NB_STATE", "keep")
    first = train(salts, "mass", preset="tiny", settings={"steps": 3}, progress=False)
    (state,) = tmp_path.glob("cache/state/*")
    whole = state.read_bytes()
    for damaged in (whole[:5000], whole[:-2000] + b"A" * 2000):
        state.write_bytes(damaged)
        again = train(salts, "mass", preset="tiny", settings={"steps": 3}, progress=False)
        assert again.curves.equals(first.curves) and b"A" * 2000 not in state.read_bytes()


@pytest.mark.parametrize(
    "options, error, message",
    [
        ({"preset": "huge"}, InputError, "Choose from: laptop"),
        ({"settings": {"widht": 8}}, InputError, "Did you mean 'width'"),
        ({"settings": {"width": 30}}, InputError, "multiples"),
        ({"settings": {"steps": 0}}, InputError, "steps is too small"),
        ({"minutes": 0}, InputError, "positive"),
        ({"device": "abacus"}, InputError, "abacus"),
        ({"settings": {"learning_rate": 1e12}}, RunError, "diverged"),
    ],
)
def test_bad_settings_name_the_cause(salts, options, error, message):
    with pytest.raises(error, match=message):
        train(salts, "mass", **{"preset": "tiny", "progress": False} | options)


@pytest.mark.parametrize(
    "change, message",
    [
        ({"format": 2}, "Upgrade"),
        ({"sha256": ""}, "damaged"),
        ({"architecture": {}}, "damaged"),
        ({"kind": ""}, "kind"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(root, tmp_path, change, message):
    folder = shutil.copytree(root / "tests/formats/cliqueflowmer-1", tmp_path / "model")
    (folder / "model.json").write_text(json.dumps(json.loads((folder / "model.json").read_text()) | change))
    with pytest.raises(InputError, match=message):
        Model.load(folder)


def test_format_1_still_opens_and_means_the_same(root, tmp_path):
    folder = root / "tests/formats/cliqueflowmer-1"
    model, expected = Model.load(folder), json.loads((folder / "expected.json").read_text())
    assert model.predict(bulk("KBr", "rocksalt", a=6.0))["predicted"][0] == pytest.approx(expected["KBr"], abs=1e-2)
    (crystal,) = optimize(model=model, keep=1, strength=0, steps=1, drafts=1, shortlist=1, progress=False).crystals
    assert crystal.get_chemical_formula() == expected["formula"]
    assert crystal.cell.cellpar() == pytest.approx(expected["cell"], abs=0.05)
    model.save(tmp_path / "again")
    assert load_checkpoint(tmp_path / "again").card == load_checkpoint(folder).card


def test_the_shipped_model_is_small_and_says_where_it_came_from(shipped):
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 8e6
    assert len(shipped.starts) == 1000 and len(shipped.references) == shipped.network.known.sum()
    card = (SHIPPED / "MODEL_CARD.md").read_text(encoding="utf-8")
    assert "CC BY 4.0" in card and "omni-nb cliqueflowmer train mp20" in card


def test_a_users_model_stores_crystals_only_if_asked(heavy, salts, tmp_path):
    heavy.save(tmp_path / "model")
    assert len(load_checkpoint(tmp_path / "model").starts) == 0 and "stores no crystal" in repr(heavy)
    found = optimize(model=tmp_path / "model", starts=4, keep=2, steps=2, drafts=1, progress=False)
    assert found.table["start"].str.startswith("sample").all()
    asked = train(salts, "mass", preset="tiny", settings={"steps": 2}, store_starts=True, progress=False)
    asked.save(tmp_path / "asked")
    assert len(load_checkpoint(tmp_path / "asked").starts) == asked.metrics["crystals"][0]


def test_test_rows_that_repeat_training_ones_are_not_measured_and_noise_is_not_optimised(salts):
    noise = salts.assign(noise=np.random.default_rng(0).normal(size=len(salts)), split="train")
    table = pd.concat([noise, noise.assign(split="test")])
    model = train(table, "noise", preset="tiny", settings={"steps": 100}, resume=False, progress=False)
    measured = model.metrics.set_index("split")
    assert measured["crystals"]["test"] == measured["crystals"]["validation"] == 12  # the copies of validation rows
    assert "48 test crystals match a training one" in " ".join(repr(model).split())
    assert measured["constant_error"]["validation"] == pytest.approx(0.8, abs=0.4)
    with pytest.raises(InputError, match="does not clearly beat a constant"):
        optimize(model=model)


def test_an_older_model_is_judged_by_its_targets_spread(root, tmp_path):
    folder = shutil.copytree(root / "tests/formats/cliqueflowmer-1", tmp_path / "model")
    header = json.loads((folder / "model.json").read_text())
    header["card"]["metrics"]["validation"]["error"] = 100.0
    (folder / "model.json").write_text(json.dumps(header))
    with pytest.raises(InputError, match="constant"):
        optimize(model=folder)
