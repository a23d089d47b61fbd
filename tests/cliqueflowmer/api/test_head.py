"""Heads: fitting, storing and refusing them."""

import json
import shutil

import numpy as np
import pytest
from ase.build import bulk

from omni_nb import InputError
from omni_nb.cliqueflowmer import Head, discover, optimize, train


def test_a_head_learns_and_reports_its_held_out_error(mass_head):
    (measured,) = mass_head.metrics.itertuples()
    assert measured.split == "validation" and measured.error < measured.constant_error / 2
    assert f"{measured.error:.3g}" in repr(mass_head)


def test_the_command_writes_a_head_that_is_no_whole_model(cli, salts, tmp_path):
    salts.to_csv(tmp_path / "salts.csv")
    cli(*"cliqueflowmer train salts.csv --target mass --head --steps 100 --out head".split())
    crystal = bulk("KBr", "rocksalt", a=6.0)
    direct = train(salts, "mass", head=True, settings={"steps": 100}, progress=False)
    assert Head.load(tmp_path / "head").predict(crystal).equals(direct.predict(crystal))
    with pytest.raises(InputError, match="holds a head"):
        optimize(model=tmp_path / "head")


def test_a_head_for_noise_is_refused(salts):
    noise = train(salts.assign(mass=np.random.default_rng(0).random(60)), "mass", head=True, settings={"steps": 50})
    with pytest.raises(InputError, match="constant"):
        discover(want="mass=0:0.5", head=noise)


@pytest.mark.parametrize(
    "options", [{"maximise": True}, {"minutes": 1}, {"preset": "tiny"}, {"settings": {"width": 8}}]
)
def test_options_of_a_whole_model_are_refused(salts, options):
    with pytest.raises(InputError, match="no use for"):
        train(salts, "mass", head=True, **options)


def test_format_1_still_opens_and_means_the_same(root):
    folder = root / "tests/formats/head-1"
    row = Head.load(folder).predict(bulk("KBr", "rocksalt", a=6.0)).iloc[0]
    assert row[["predicted", "deviation"]].to_dict() == pytest.approx(
        json.loads((folder / "expected.json").read_text()), abs=0.01
    )


@pytest.mark.parametrize(
    "change, message",
    [
        ({"format": 2}, "Upgrade"),
        ({"sha256": ""}, "damaged"),
        ({"width": 3}, "damaged"),
        ({"encoder": ""}, "another encoder"),
    ],
)
def test_a_damaged_or_newer_head_is_refused(root, tmp_path, change, message):
    folder = shutil.copytree(root / "tests/formats/head-1", tmp_path / "head")
    (folder / "head.json").write_text(json.dumps(json.loads((folder / "head.json").read_text()) | change))
    with pytest.raises(InputError, match=message):
        Head.load(folder)
