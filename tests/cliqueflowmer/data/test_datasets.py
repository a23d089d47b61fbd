"""Training tables, and MP-20."""

import numpy as np
import pytest
from ase import Atoms

from omni_nb import InputError
from omni_nb.cliqueflowmer.data import datasets
from omni_nb.cliqueflowmer.oracle.reference import load_reference
from omni_nb.core.io.downloads import Variant
from omni_nb.core.io.records import sha256


def test_splits_keep_formulas_apart_and_test_rows_out(salts):
    table = salts.assign(Split=["TEST" if row % 10 == 0 else "val" for row in salts.index])
    table.loc[1, "mass"], table.loc[2, "cif"] = np.nan, "broken"
    data = datasets.load_dataset(table, "MASS")
    assert len(data.part("test")) == 6 and len(data.skipped) == 2 and len(data.part("validation")) >= 10
    assert not set(data.part("train")["formula"]) & set(data.part("validation")["formula"])


@pytest.mark.parametrize(
    "change, message",
    [
        (lambda table: table.rename(columns={"mass": "masses"}), "Did you mean 'masses'"),
        (lambda table: table.rename(columns={"cif": "text"}), "Unknown column 'cif'"),
        (lambda table: table.assign(mass=1.0), "same value"),
        (lambda table: table.assign(mass=["heavy", *table["mass"][1:]]), "row 0.*'heavy'"),
        (lambda table: table.head(9), "at least 10 formulas"),
    ],
)
def test_bad_training_tables_name_the_cause(salts, change, message):
    with pytest.raises(InputError, match=message):
        datasets.load_dataset(change(salts), "mass")


def test_mp20_downloads_by_hash_in_its_own_layout(salts, server, tmp_path, monkeypatch):
    variants = {}
    for number, split in enumerate(datasets.MP20):
        path = tmp_path / f"{split}.csv"
        salts[number::3].assign(formation_energy_per_atom=-1.0 - number).to_csv(path)
        server.files[f"/{path.name}"] = path.read_bytes()
        variants[split] = Variant(path.name, sha256(path), f"{server.url}/{path.name}")
    monkeypatch.setattr(datasets, "MP20", variants)
    data = datasets.load_dataset("mp20", "mass")
    assert len(data.table) == 60 and len(data.part("test")) == 20 and len(data.inputs) == 3
    assert load_reference("mp20").hull_energy(Atoms("NaCl")) == -3.0
    variants["val"] = Variant("other.csv", "0" * 64, variants["val"].url)
    with pytest.raises(InputError, match="expected hash"):
        datasets.load_dataset("mp20", "mass")
