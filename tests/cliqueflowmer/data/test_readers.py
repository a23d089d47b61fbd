"""Reading and writing structures."""

import gzip
import io

import ase.io
import pandas as pd
import pytest
from ase import Atoms
from ase.build import bulk
from hypothesis import given
from hypothesis import strategies as st
from pymatgen.core import Structure
from pymatgen.io.cif import CifWriter

from omni_nb import InputError
from omni_nb.cliqueflowmer.data.cif import to_cif
from omni_nb.cliqueflowmer.data.readers import read_structures
from omni_nb.cliqueflowmer.data.structure_files import read_cif
from omni_nb.cliqueflowmer.method.crystals import fault, matches, to_structure

ZINCITE = bulk("ZnO", "wurtzite", a=3.25, c=5.2)


def test_symmetry_reduced_cifs_read_as_pymatgen_wrote_them(library):
    for crystal in library:
        (entry,) = read_cif(str(CifWriter(to_structure(crystal), symprec=0.01)), "reduced")
        assert matches(entry.crystal, crystal)


def named_cif(symmetry, sites, cell=(5.6, 5.6, 5.6, 90, 90, 90)):
    tags = [f"_cell_length_{axis}" for axis in "abc"] + [f"_cell_angle_{name}" for name in ("alpha", "beta", "gamma")]
    loop = "loop_ _atom_site_label _atom_site_fract_x _atom_site_fract_y _atom_site_fract_z"
    return "\n".join(
        ["data_x", *(f"{tag} {value}" for tag, value in zip(tags, cell, strict=True)), symmetry, loop, sites]
    )


NAME, SALT_SITES = "_symmetry_space_group_name_H-M", "Na1 0 0 0 Cl1 .5 .5 .5"


@pytest.mark.parametrize(
    "symmetry, sites, expected",
    [
        ("_space_group_IT_number 225", SALT_SITES, "Cl4Na4"),
        ("_space_group_name_H-M_full 'F 4/m -3 2/m'", SALT_SITES, "Cl4Na4"),
        ("_space_group.name_H-M_alt Fm-3m", SALT_SITES, "Cl4Na4"),
        ("_space_group_name_Hall '-F 4 2 3'", SALT_SITES, "Cl4Na4"),
        (f"{NAME} Fm-3m _symmetry_equiv_pos_as_xyz x,y,z", SALT_SITES, "unclear symmetry"),
        (f"{NAME} 'Q 9'", SALT_SITES, "unknown"),
        (f"{NAME} 'P 6/m m m'", SALT_SITES, "does not fit"),
        (f"{NAME} 'F d -3 m'", "Si1 0 0 0", "unclear symmetry"),
        (f"{NAME} 'F d -3 m' _chemical_formula_sum Si _cell_formula_units_Z 8", "Si1 0 0 0", "Si8"),
        (f"{NAME} 'F d -3 m S'", "Si1 0 0 0", "Si8"),
        (f"{NAME} 'F d -3 m Z'", "Si1 .125 .125 .125", "Si8"),
        (f"{NAME} 'F d -3 m :2'", "Si1 .125 .125 .125", "Si8"),
        ("", "OW1 0 0 0 Oa .5 .5 .5 D1 .2 0 0", "HO2"),
        ("", "Mg1 0 0 0 HO1 .5 .5 .5", "'HO1' whose element is unclear"),
    ],
)
def test_a_cif_without_operations_is_read_rightly_or_refused(symmetry, sites, expected):
    (entry,) = read_cif(named_cif(symmetry, sites), "x")
    assert expected in entry.problem if entry.problem else entry.crystal.get_chemical_formula() == expected


def test_guessed_elements_and_molecules_are_refused(tmp_path):
    for title in ("B1 NaCl", "Na Cl"):
        (tmp_path / f"{title}.vasp").write_text(f"{title}\n1\n4 0 0\n0 4 0\n0 0 4\n1 1\nDirect\n0 0 0\n.5 .5 .5\n")
    ase.io.write(tmp_path / "molecule.xyz", Atoms("H2", [[0, 0, 0], [0, 0, 0.74]], cell=[5, 5, 5]))
    guessed, named, molecule = read_structures(tmp_path)
    assert "element symbols" in guessed.problem and "not periodic" in molecule.problem
    assert named.crystal.get_chemical_symbols() == ["Na", "Cl"]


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


@pytest.mark.parametrize("name", ["a.cif", "POSCAR", "a.extxyz"])
@given(before=st.sampled_from(["", "\ufeff"]), ending=st.sampled_from(["\n", "\r\n", " \n"]), after=st.integers(0, 3))
def test_harmless_changes_give_the_same_crystal(tmp_path_factory, name, before, ending, after):
    path = tmp_path_factory.mktemp("changed") / name
    ase.io.write(path, ZINCITE)
    path.write_bytes((before + path.read_text().replace("\n", ending) + after * ending).encode())
    (entry,) = read_structures(path)
    assert not entry.problem and matches(entry.crystal, ZINCITE)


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


def test_a_table_can_name_files(tmp_path):
    (tmp_path / "a.cif").write_text(to_cif(ZINCITE))
    pd.DataFrame({"file": ["a.cif", "gone.cif"], "gap": [3.3, 1.0]}).to_csv(tmp_path / "table.csv", index=False)
    found, missing = read_structures(tmp_path / "table.csv")
    assert matches(found.crystal, ZINCITE) and found.row == {"gap": "3.3"} and "gone.cif" in missing.problem
