"""Structure files with a flaw: each gives the clean crystal, or says what is wrong."""

import io

import ase.io
import pandas as pd
import pytest
from ase.build import bulk

from omni_nb.cliqueflowmer.data.readers import read_structures

GROUP = "_symmetry_space_group_name_H-M 'F m -3 m'\n"
CIF = f"""data_salt
_chemical_formula_sum 'Na Cl'
_cell_formula_units_Z 4
_cell_length_a 5.64
_cell_length_b 5.64
_cell_length_c 5.64
_cell_angle_alpha 90
_cell_angle_beta 90
_cell_angle_gamma 90
{GROUP}loop_
_atom_site_label
_atom_site_fract_x
_atom_site_fract_y
_atom_site_fract_z
_atom_site_occupancy
Na1 0 0 0 1
Cl1 0.5 0.5 0.5 1
"""
OPERATIONS = "\n'x, y, z'\n'-x, -y, -z'\n"
CARTESIAN = CIF.replace("fract_", "Cartn_").replace("0.5 0.5 0.5", "2.82 2.82 2.82")
INVERTED = CIF.replace(GROUP, f"loop_\n_symmetry_equiv_pos_as_xyz{OPERATIONS}").replace("Z 4", "Z ?")
DUMMY = CIF.replace("occupancy", "calc_flag").replace(" 1\n", " d\n") + "H1 0.2 0.2 0.2 dum\n"
POSCAR = "salt\n5.64\n0 .5 .5\n.5 0 .5\n.5 .5 0\nNa Cl\n1 1\nDirect\n0 0 0\n.5 .5 .5\n"
XYZ = '2\nLattice="0 2.8 2.8 2.8 0 2.8 2.8 2.8 0" Properties=species:S:1:pos:R:3\nNa 0 0 0\nCl 2.8 0 0\n'


def outcomes(source):
    """Each entry's problem, or else its formula."""
    entries = read_structures([bulk("Si"), source])[1:]
    return [entry.problem or entry.crystal.get_chemical_formula() for entry in entries]


CASES = {
    "a bare accent.cif": (CIF + "_publ_contact_author_name Müller\n", ["Cl4Na4"]),
    "a title and an end.cif": ("From a journal\n" + CIF.replace("data_salt", "data_α salt") + "END\n", ["Cl4Na4"]),
    "a broken loop.cif": (CIF + "loop_\n_citation_id\n_citation_year\nprimary\n", ["Cl4Na4"]),
    "images listed.cif": (CIF + "Na2 0 0.5 0.5 1\n", ["Cl4Na4"]),
    "a wrong Z.cif": (CIF.replace("Z 4", "Z 2"), ["Cl4Na4"]),
    "brackets.cif": (CIF.replace("'Na Cl'", "'(Na Cl)2'"), ["Cl4Na4"]),
    "saved as.cif.txt": (CIF, ["Cl4Na4"]),
    "water.cif": (CIF.replace("Cl1", "Wat1").replace("'Na Cl'", "?"), ["Na4O4"]),
    "one bad block.cif": (CIF + CIF.replace("Cl1 0.5", "Cl1") + CIF, ["Cl4Na4", "not a readable CIF", "Cl4Na4"]),
    "cut.cif": (CIF.partition("Cl1")[0], ["not its own formula"]),
    "no hydrogen.cif": (CIF.replace("'Na Cl'", "'H Na Cl'"), ["not its own formula"]),
    "no symmetry.cif": (CIF.replace(GROUP, ""), ["Z = 4"]),
    "no centring.cif": (f"{CIF}loop_\n_symmetry_equiv_pos_as_xyz{OPERATIONS}", ["Z = 4"]),
    "magnetic.mcif": (f"{CIF}loop_\n_space_group_symop_magn_operation.xyz{OPERATIONS}", ["magnetic"]),
    "a half.cif": (CIF.replace("0.5 1", "0.5 1/2"), ["partial occupancy (0.5 at the site 'Cl1')"]),
    "fractions.cif": (CIF.replace("0.5 0.5 0.5", "1/2 1/2 1/2"), ["Cl4Na4"]),
    "cartesian.cif": (CARTESIAN, ["Cl4Na4"]),
    "oblique.cif": (CARTESIAN.replace("beta 90", "beta 95"), ["only Cartesian coordinates"]),
    "no coordinate.cif": (CIF.replace("Cl1 0.5", "Cl1 ?"), ["site 'Cl1' whose x coordinate"]),
    "trailing bar.cif": (CIF.replace("'F m -3 m'", "FM3-M"), ["Cl4Na4"]),
    "split site.cif": (INVERTED.replace("Na1 0 ", "Na1 0.02 "), ["site 'Na1' overlapping its own image"]),
    "rounded site.cif": (INVERTED.replace("Na1 0 ", "Na1 0.001 "), ["ClNa"]),
    "two on a site.cif": (INVERTED.replace("'Na Cl'", "?") + "K1 0 0 0 1\n", ["at the sites 'Na1' and 'K1'"]),
    "bad operation.cif": (INVERTED.replace("-x, -y", "-q, -y"), ["operation, '-q, -y, -z', that cannot"]),
    "few operations.cif": (INVERTED.replace("data_salt", "data_salt\n" + GROUP), ["unclear symmetry"]),
    "empty site.cif": (CIF + "K1 0.2 0.2 0.2 0\n", ["Cl4Na4"]),
    "ring centre.cif": (DUMMY, ["Cl4Na4"]),
    "lost atom.cif": (DUMMY.replace("'Na Cl'", "'H Na Cl'"), ["dummy site 'H1'"]),
    "unconfirmed dummy.cif": (DUMMY.replace("'Na Cl'", "?"), ["dummy site 'H1'"]),
    "numbers.xyz": (XYZ.replace("Na ", "11 ").replace("Cl ", "17 "), ["ClNa"]),
    "kinds.xyz": (XYZ.replace("Na ", "1 ").replace("Cl ", "2 "), ["numbered from 1"]),
    "a group.vasp": (POSCAR.replace("Na Cl", "NH4 Cl"), ["symbol, 'NH4', is not one element"]),
    "potentials.vasp": (POSCAR.replace("Na Cl", "Na_pv/6A2F Cl/51C9"), ["ClNa"]),
    "charges.vasp": (POSCAR.replace("Na Cl", "NA+ cl-") + "# done\n", ["ClNa"]),
    "velocities.vasp": (POSCAR + "\n0 0 0\n0 0 0\n", ["ClNa"]),
    "few counts.vasp": (POSCAR.replace("1 1", "2"), ["2 element symbol(s) above 1"]),
    "more atoms.vasp": (POSCAR + ".25 .25 .25\n", ["more positions"]),
    "twice.vasp": (POSCAR + "\n" + POSCAR, ["second structure"]),
    "blank lines.xyz": (f"\n{XYZ}\n{XYZ.replace('Na', 'K')}", ["ClNa", "ClK"]),
    "bad frames.xyz": (XYZ.replace("Na", "Xx") + XYZ + XYZ[:-12], ["symbol, 'Xx'", "ClNa", "not a readable"]),
}


@pytest.mark.parametrize("name", CASES)
def test_a_file(name, tmp_path):
    text, expected = CASES[name]
    (tmp_path / name).write_text(text, encoding="utf-8")
    for part, outcome in zip(expected, outcomes(tmp_path / name), strict=True):
        assert part in outcome if " " in part or part.islower() else part == outcome


def test_disorder_is_seen_after_ase_has_read_it(tmp_path):
    mixed = ase.io.read(io.BytesIO((CIF.replace("0 0 0 1", "0 0 0 0.5") + "K1 0 0 0 0.5\n").encode()), format="cif")
    mixed.write(tmp_path / "mixed.extxyz")
    assert outcomes(mixed) == outcomes(tmp_path / "mixed.extxyz") == ["partial occupancy (0.5 at the site 'Na')"]


@pytest.mark.parametrize(
    "name, expected",
    [
        ("superspace.cif", ["superspace or other unread symmetry"]),
        ("ammonium.cif", ["a site 'NH4' whose symbol, 'NH4', is not one element"]),
        ("overfull.cif", ["1.08 at the site 'Cs1'"]),
        ("CONTCAR_wrapped", ["Cl12Cs12"]),
        ("generated_cifs.zip", ["ClNa", "MgO"]),
    ],
)
def test_files_in_the_shape_of_public_reports(name, expected, cases):
    assert all(part in found for part, found in zip(expected, outcomes(cases / name), strict=True))


@pytest.mark.parametrize("symbol", ["Ow", "OH", "NH4+", "CO3", "CN", "H2O", "Wat", "X"])
def test_a_symbol_that_is_not_one_element_is_quoted(symbol, cases):
    text = (cases / "ammonium.cif").read_text().replace("NH4 'NH4'", f"A1 '{symbol}'")
    assert f"site 'A1' whose symbol, '{symbol}'" in outcomes(pd.DataFrame({"cif": [text]}))[0]


def test_capitals_are_an_element_if_the_formula_says_so(cases):
    text = (cases / "ammonium.cif").read_text().replace("NH4", "CO") + "_chemical_formula_sum 'Co Cl'\n"
    assert outcomes(pd.DataFrame({"cif": [text]})) == ["ClCo"]


def test_a_table_names_files_with_spaces(tmp_path):
    for name in ("my unit_cell.cif", "the other one.cif"):
        (tmp_path / name).write_text(CIF)
    (tmp_path / "table.csv").write_text("file,gap\nmy unit_cell.cif,1\nthe other one.cif,2\n")
    assert outcomes(tmp_path / "table.csv") == ["Cl4Na4"] * 2


@pytest.mark.parametrize(
    "columns",
    [
        {"file": CIF},
        {"cif": "in\\salt.cif"},
        {"structure": "rock salt", "file": "in/salt.cif"},
        {"cif": CIF, "file": "x"},
    ],
    ids=["text as file", "path as cif", "a description", "text first"],
)
def test_a_tables_cells_decide_what_they_are(columns, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/salt.cif").write_text(CIF)
    pd.DataFrame([columns | {"gap": 5}]).to_csv(tmp_path / "table.csv", index=False)
    assert outcomes(tmp_path / "table.csv") == ["Cl4Na4"]


@pytest.mark.parametrize("label", ["H2O", "REE1", "Vac"])
def test_a_label_that_only_starts_like_an_element_is_refused(label):
    text = CIF.replace("Cl1", label).replace("'Na Cl'", "?")
    assert f"site '{label}' whose element is unclear" in outcomes(pd.DataFrame({"cif": [text]}))[0]


def test_capitals_are_an_element_in_a_poscar_or_under_its_label(cases, tmp_path):
    (tmp_path / "POSCAR").write_text("oxide\n3\n1 0 0\n0 1 0\n0 0 1\nCO O\n1 1\nDirect\n0 0 0\n.5 .5 .5\n")
    text = (cases / "ammonium.cif").read_text().replace("NH4 'NH4'", "Co1 CO")
    assert outcomes(tmp_path / "POSCAR") + outcomes(pd.DataFrame({"cif": [text]})) == ["CoO", "ClCo"]
