"""Reading, writing and canonical form."""

import gzip
import io

import ase.io
import numpy as np
import pandas as pd
import pytest
from ase import Atoms
from ase.build import bulk, make_supercell
from hypothesis import given
from hypothesis import strategies as st
from pymatgen.core import Structure
from pymatgen.io.cif import CifWriter

from omni_nb import InputError
from omni_nb.cliqueflowmer import datasets
from omni_nb.cliqueflowmer.arms import prototypes
from omni_nb.cliqueflowmer.crystals import canonical, fault, to_structure
from omni_nb.cliqueflowmer.geometry import distances, stack, unstack
from omni_nb.cliqueflowmer.readers import read_cif, read_structures, to_cif
from omni_nb.cliqueflowmer.stability import load_reference, matches
from omni_nb.core.downloads import Variant
from omni_nb.core.provenance import sha256

ZINCITE = bulk("ZnO", "wurtzite", a=3.25, c=5.2)


@pytest.fixture(scope="module")
def library(shipped):
    return prototypes(shipped)[:40]


def test_canonical_form_is_the_same_crystal_in_a_reduced_cell(library):
    for crystal in library:
        disguised = make_supercell(crystal, [[1, 1, 0], [0, 1, 0], [3, 0, 2]])[::-1]
        disguised.translate([0.4, 2.2, -1.3])
        again = canonical(disguised)
        assert len(again) == len(crystal) and matches(again, crystal) and not again.positions[0].round(3).any()
        assert np.abs(again.cell.angles() - 90).max() < 30.1 and (np.diff(again.cell.lengths()) > -1e-2).all()


def test_tensors_keep_the_crystal_and_find_its_nearest_images(library):
    for crystal in library:
        batch = stack([crystal])
        assert np.allclose(unstack(batch)[0].positions, crystal.positions, atol=1e-3)
        assert np.allclose(distances(*batch[1:])[0], crystal.get_all_distances(mic=True), atol=2e-3)


def test_symmetry_reduced_cifs_read_as_pymatgen_wrote_them(library):
    for crystal in library:
        (entry,) = read_cif(str(CifWriter(to_structure(crystal), symprec=0.01)), "reduced")
        assert matches(entry.crystal, crystal)


def test_our_cifs_read_in_pymatgen_and_ase(library):
    for crystal in library[:10]:
        text = to_cif(crystal)
        assert matches(Structure.from_str(text, "cif").to_ase_atoms(), crystal)
        assert matches(ase.io.read(io.StringIO(text), format="cif"), crystal)


def test_a_folder_of_mixed_files_reports_each_bad_one(tmp_path):
    text = to_cif(ZINCITE)
    ase.io.write(tmp_path / "POSCAR", ZINCITE)
    ase.io.write(tmp_path / "frames.extxyz", [ZINCITE, ZINCITE])
    (tmp_path / "two.cif.gz").write_bytes(gzip.compress((text + text.replace("data_", "data_b")).encode()))
    (tmp_path / "windows.CIF").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    bad = {
        "partial occupancy": text.replace("1.0000", "0.5"),
        "no usable cell": text.replace("_cell_length_b", "_cell_other"),
        "not a readable": text[:-20],
        "no structure": "",
        "overlapping": to_cif(Atoms("NaCl", [[0, 0, 0], [3.9, 0, 0]], cell=[4, 4, 4])),
    }
    for cause, content in bad.items():
        (tmp_path / f"{cause}.cif").write_text(content)
    ase.io.write(tmp_path / "no cell.xyz", Atoms("H2", [[0, 0, 0], [0, 0, 0.74]]))
    entries = read_structures(tmp_path)
    assert [matches(each.crystal, ZINCITE) for each in entries if not each.problem] == [True] * 6
    assert [each.name.split(".")[0] in each.problem for each in entries if each.problem] == [True] * 6


@given(st.data())
def test_any_damage_gives_an_entry_or_our_error(tmp_path_factory, data):
    name = data.draw(st.sampled_from(["a.cif", "POSCAR", "a.extxyz"]))
    path = tmp_path_factory.mktemp("damaged") / name
    ase.io.write(path, ZINCITE)
    content = path.read_bytes()
    cut = data.draw(st.integers(0, len(content)))
    path.write_bytes(content[:cut] + data.draw(st.binary(max_size=4)) + content[cut + data.draw(st.integers(0, 9)) :])
    try:
        entries = read_structures(path)
    except InputError as error:
        assert name in str(error)
    else:
        assert all(each.problem or not fault(each.crystal) for each in entries)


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


def test_a_table_can_name_files(tmp_path):
    (tmp_path / "a.cif").write_text(to_cif(ZINCITE))
    pd.DataFrame({"file": ["a.cif", "gone.cif"], "gap": [3.3, 1.0]}).to_csv(tmp_path / "table.csv", index=False)
    found, missing = read_structures(tmp_path / "table.csv")
    assert matches(found.crystal, ZINCITE) and found.row == {"gap": "3.3"} and "gone.cif" in missing.problem
