"""The stored model."""

import json
import shutil

import pytest
from ase.build import bulk

from omni_nb import InputError
from omni_nb.cliqueflowmer import Model, optimize
from omni_nb.cliqueflowmer.data.checkpoint_files import SHIPPED, load_checkpoint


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


def test_an_older_model_is_judged_by_its_targets_spread(root, tmp_path):
    folder = shutil.copytree(root / "tests/formats/cliqueflowmer-1", tmp_path / "model")
    header = json.loads((folder / "model.json").read_text())
    header["card"]["metrics"]["validation"]["error"] = 100.0
    (folder / "model.json").write_text(json.dumps(header))
    with pytest.raises(InputError, match="constant"):
        optimize(model=folder)
