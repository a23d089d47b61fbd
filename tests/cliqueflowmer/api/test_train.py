"""Training, and resuming it."""

import signal
import subprocess
import sys
from itertools import count
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError, RunError
from omni_nb.cliqueflowmer import Model, optimize, train
from omni_nb.cliqueflowmer.data.checkpoint_files import load_checkpoint
from omni_nb.cliqueflowmer.method import training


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


KILLED_AFTER_ITS_FIRST_SAVE = """
import signal
from omni_nb.cli.root import main
from omni_nb.cliqueflowmer.api import train

def save_and_die(*arguments, save=train.save_trainer):
    save(*arguments)
    signal.raise_signal(signal.SIGKILL)

train.save_trainer = save_and_die
main()
"""


@pytest.mark.long
def test_a_killed_run_resumes_to_the_same_weights(salts, cli, tmp_path):
    salts.to_csv(tmp_path / "salts.csv")
    command = "cliqueflowmer train salts.csv --target mass --preset tiny --steps 80 -p batch_size 8 --out".split()
    killed = subprocess.run([sys.executable, "-c", KILLED_AFTER_ITS_FIRST_SAVE, *command, "killed"], cwd=tmp_path)
    assert killed.returncode == -signal.SIGKILL and not (tmp_path / "killed").exists()
    resumed = cli(*command, "resumed")
    assert "Training   0%" not in resumed.stderr
    whole = train(salts, "mass", preset="tiny", settings={"steps": 80, "batch_size": 8}, resume=False, progress=False)
    whole.save(tmp_path / "whole")
    assert len({(tmp_path / name / "weights.safetensors").read_bytes() for name in ("resumed", "whole")}) == 1


def test_minutes_end_a_run_in_place_of_steps(salts, monkeypatch):
    monkeypatch.setattr(training, "time", SimpleNamespace(monotonic=count(0, 10).__next__))  # 10 seconds a step
    model = train(salts, "mass", preset="tiny", minutes=0.5, settings={"steps": 1}, progress=False)
    assert model.curves["step"].tolist() == [1, 2, 3]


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
