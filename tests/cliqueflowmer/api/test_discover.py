"""`discover`, as a user calls it, on a dozen model-labelled semiconductors."""

import json
import os
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import ase.io
import numpy as np
import pandas as pd
import pytest
from ase.build import bulk
from ase.calculators.emt import EMT
from pymatgen.analysis.phase_diagram import PDEntry, PhaseDiagram
from pymatgen.core import Composition, Structure

from omni_nb import InputError
from omni_nb.cliqueflowmer import Head, discover, evaluate, example_templates
from omni_nb.cliqueflowmer.data.cif import to_cif
from omni_nb.cliqueflowmer.discovery import rounds, trials
from omni_nb.cliqueflowmer.discovery.goal import make_goal
from omni_nb.cliqueflowmer.discovery.hits import judged, with_hits
from omni_nb.cliqueflowmer.method.crystals import as_column, matches
from omni_nb.cliqueflowmer.oracle.reference import Reference

QUIET = {"jobs": 1, "progress": False}


@pytest.fixture(scope="module")
def templates():
    return example_templates()


@pytest.fixture(scope="module")
def found(templates):
    return discover(want="band_gap=1.2:2", exclude="S", hull=0.05, budget=12, templates=templates, **QUIET)


def test_every_hit_meets_the_goal_and_is_distinct_and_unlisted(found, templates):
    table = found.candidates
    assert len(table) == 12 and sorted(table["trial"]) == list(range(1, 13))
    meets = table["band_gap"].between(1.2, 2) & (table["e_above_hull"] <= 0.05) & table["distinct"] & ~table["hole"]
    assert table["hit"].equals(meets) and 0 < meets.sum() < 12
    assert not set(table["formula"]) & set(templates["formula"])
    assert all("S" not in crystal.symbols for crystal in found.crystals)
    assert not any(matches(*pair) for pair in combinations(found.crystals, 2))
    assert found.proposers["relaxations"].sum() == 12
    assert "not in the reference" in repr(found) and "not independent" in repr(found) and "new" not in repr(found)


def test_heights_are_pymatgens_with_the_other_finds_on_the_hull(found, templates):
    def entry(text, energy):
        return PDEntry(Composition(text), energy * Composition(text).num_atoms)

    known = list(map(entry, templates["formula"], templates["formation_energy_per_atom"]))
    known += [entry(symbol, 0) for symbol in ("Mg", "Zn", "Cd", "S", "Se", "Te")]
    table = found.candidates
    for place, row in table.iterrows():
        others = table.drop(index=place).query("distinct")
        diagram = PhaseDiagram(known + list(map(entry, others["formula"], others["formation_energy"])))
        hull = diagram.get_hull_energy_per_atom(Composition(row["formula"]))
        assert row["e_above_hull"] == pytest.approx(row["formation_energy"] - hull, abs=1e-6)


def test_the_cifs_are_the_cells_that_were_scored(found, tmp_path):
    found.save(tmp_path / "found")
    table = pd.read_csv(tmp_path / "found/tables/candidates.csv")
    assert list(table.columns[:7]) == ["file", "formula", "proposer", "space_group", "e_above_hull", "hit", "band_gap"]
    again = evaluate(tmp_path / "found/tables/candidates.csv", steps=0, **QUIET).scores
    assert again["formation_energy"].to_numpy() == pytest.approx(table["formation_energy"], abs=2e-3)
    for row in table.itertuples():
        path = tmp_path / "found" / row.file
        assert Structure.from_file(path).get_space_group_info(1e-3)[0] == row.space_group
        assert (
            Composition(ase.io.read(path).get_chemical_formula()).reduced_composition
            == Composition(row.formula).reduced_composition
        )


def test_the_command_fills_a_system_and_keeps_off_a_fuller_reference(cli, templates, tmp_path):
    templates.assign(cif=templates["structure"].map(to_cif)).drop(columns="structure").to_csv(tmp_path / "known.csv")
    (tmp_path / "more.csv").write_text(
        "Formula;e_form_per_atom_mp2020_corrected\nCd1 Zn1 Te2;-0,5\nNaN;0,4\nCd3ZnTe4;\n"
    )
    words = "cliqueflowmer discover --system zn-cd-te --budget 3 --templates known.csv --reference more.csv --jobs 1"
    done = cli(*words.split(), "--out", "found")
    formulas = pd.read_csv(tmp_path / "found/tables/candidates.csv")["formula"]
    assert all(Composition(text).chemical_system == "Cd-Te-Zn" for text in formulas)
    assert not {"ZnCdTe2", "ZnCd3Te4"} & set(formulas) and "1 rows of the reference have no energy" in done.stdout
    manifest = json.loads((tmp_path / "found/manifest.json").read_text())
    assert "figures/phase_diagram.png" in manifest["outputs"] and "reference" in manifest["inputs"]


def test_a_hole_is_never_a_hit():
    metals = pd.DataFrame(
        {"structure": as_column([bulk("Mg"), bulk("Te", "sc", a=3.2), bulk("ZnS", "zincblende", a=5.4)])}
    )
    result = discover(system="Mg-Te", budget=1, templates=metals.assign(formation_energy_per_atom=[0, 0, -1]), **QUIET)
    assert result.candidates["hole"].all() and result.hits.empty and "lacks their competitors" in result.warnings[0]


def test_a_hole_lowers_the_hull_and_the_lowest_twin_is_the_distinct_one():
    """Simulated energies, against a reference of pure elements."""
    salt = bulk("NaCl", "rocksalt", a=5.6)
    crystals = [salt, salt.repeat(2), bulk("Na2Cl", "fluorite", a=6)]
    done = pd.DataFrame({"formula": ["NaCl", "NaCl", "Na2Cl"], "formation_energy": [-0.05, -0.09, 0.06]})
    done = done.assign(
        crystal=as_column(crystals), relaxed=as_column(crystals), hull_energy=0.0, converged=True, problem=""
    )
    known = SimpleNamespace(reference=Reference([("Na", 0, None), ("Cl", 0, None)], {}), own_heads=frozenset())
    goal = make_goal(system="Na-Cl")
    tried = with_hits(judged(done, known, goal), known, goal)
    assert tried["distinct"].tolist() == [False, True, True] and not tried["hit"].any()
    assert tried["e_above_hull"][2] == pytest.approx(0.12)


def test_a_relaxation_that_ran_out_of_steps_is_no_hit_and_says_so(templates):
    result = discover(system="Zn-Cd-Se", budget=1, steps=1, fmax=1e-4, templates=templates, **QUIET)
    assert result.hits.empty and "Raise --steps" in result.warnings[0] and "Widen" not in repr(result)


def test_an_interrupted_search_goes_on_and_finds_the_same(found, templates, monkeypatch):
    options = {"want": "band_gap=1.2:2", "exclude": "S", "hull": 0.05, "budget": 12, "templates": templates} | QUIET
    relax = trials.relax
    breed = rounds.bred_pool
    calls = []
    monkeypatch.setattr(trials, "relax", lambda *given: calls.append(1) or relax(*given))
    discover(**options)
    whole = len(calls)

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(rounds, "bred_pool", interrupt)
    with pytest.raises(KeyboardInterrupt):
        discover(**options)
    monkeypatch.setattr(rounds, "bred_pool", breed)
    assert whole < len(calls) < 2 * whole
    assert discover(**options).candidates.equals(found.candidates) and len(calls) == 2 * whole


@pytest.mark.long
def test_the_number_of_processes_changes_nothing(found, templates):
    again = discover(want="band_gap=1.2:2", exclude="S", hull=0.05, budget=12, templates=templates, jobs=2)
    assert again.candidates.equals(found.candidates)


def test_another_calculator_is_used_and_must_be_on_the_references_scale():
    alloys = [bulk("Cu", a=side, cubic=True) for side in (3.7, 3.95, 3.85)]
    for alloy, symbols in zip(alloys, ["AuCu3", "CuAu3", "CuAg3"], strict=True):
        alloy.set_chemical_symbols(symbols)
    pure = evaluate([bulk("Cu"), bulk("Ag"), bulk("Au")], calculator=EMT(), **QUIET).scores
    options = {"calculator": EMT(), "elemental_energies": dict(zip(pure["formula"], pure["energy"], strict=True))}
    scored = evaluate(alloys, **options, **QUIET)
    table = pd.DataFrame({"structure": as_column(scored.crystals)})
    table["formation_energy_per_atom"] = scored.scores["formation_energy"]

    result = discover(system="Cu-Ag-Au", budget=2, templates=table, **options, **QUIET)
    direct = evaluate(result.crystals, steps=0, **options, **QUIET).scores["formation_energy"]
    assert len(direct) and direct.to_numpy() == pytest.approx(result.hits["formation_energy"], abs=1e-3)
    table["formation_energy_per_atom"] -= 1
    with pytest.raises(InputError, match="not on the reference's scale"):
        discover(system="Cu-Ag-Au", budget=2, templates=table, **options, **QUIET)


def test_a_head_of_ones_own_steers_and_judges(mass_head, templates):
    result = discover(want={"Mass": (None, 70)}, head=mass_head, budget=4, templates=templates, **QUIET)
    assert len(result.hits) and "your own head" in repr(result)
    assert mass_head.predict(result.crystals)["predicted"].to_numpy() == pytest.approx(result.hits["mass"], abs=0.01)
    assert np.mean([crystal.get_masses().mean() for crystal in result.crystals]) < 70


@pytest.mark.parametrize(
    "options, message",
    [
        ({"system": "Li"}, "two or more"),
        ({"system": "Li-Xx"}, "Unknown element"),
        ({"system": "Li-halogens"}, "Unknown element or group"),
        ({"system": "Li-O", "exclude": "O"}, "needs and excludes O"),
        ({"system": "Li-O", "require": "F"}, "the system lacks"),
        ({"require": "Nd", "exclude": "rare earths"}, "needs and excludes Nd"),
        ({"require": "Cf"}, "the model lacks"),
        ({"require": "H,Li,Be,B,C,N,O,F,Na,Mg"}, "at most 9"),
        ({"want": "band_gap=2:1"}, "lower end first"),
        ({"want": "band_gap=1.5"}, "low:high"),
        ({"want": "band_gap=nan:2"}, "lower end first"),
        ({"want": "band_gap=40:50"}, "cannot find"),
        ({"want": "band_gap=:-1"}, "cannot find"),
        ({"want": "modulus=1:2"}, "train --head"),
        ({"want": ["band_gap=1:2", "Band Gap=2:3"]}, "two ranges"),
        ({"want": "formation_energy=0.3:"}, "No crystal within"),
        ({"reference": "summary.json.gz"}, "is JSON"),
        ({"hull": 50}, "50 meV"),
        ({"budget": 0}, "budget"),
        ({"budget": 10**9}, "budget"),
        ({"calculator": EMT()}, "elemental energies"),
        ({"head": "nowhere"}, "train --head"),
        ({"head": Head.load()}, "not used"),
        ({"reference": pd.DataFrame({"formula": ["NaCl"], "energy": [-2]})}, "needs a column"),
        ({"reference": pd.DataFrame({"formula": ["salt"], "e_form_per_atom": [-2]})}, "not a formula"),
        ({"reference": pd.DataFrame({"formula": ["NaCl"], "e_form_per_atom": [-2100]})}, "eV/atom"),
    ],
)
def test_a_goal_that_cannot_be_met_is_refused_before_any_data_is_read(options, message):
    with pytest.raises(InputError, match=message):
        discover(templates="absent.csv", **options)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"require": "Fe"}, "the reference lacks"),
        ({"system": "Zn-Cd"}, "No template gives"),
        ({"system": "Zn-Cd-Te", "want": "band_gap=8:9"}, "comes near"),
        ({"reference": pd.DataFrame({"formula": ["ZnS", "CdS", "MgS"], "e_form_per_atom": -3.5})}, "another scale"),
    ],
)
def test_a_goal_that_the_data_cannot_meet_spends_no_relaxation(options, message, templates, monkeypatch):
    monkeypatch.delattr(rounds, "run_trials")
    with pytest.raises(InputError, match=message):
        discover(templates=templates, budget=2, **options, **QUIET)


@pytest.mark.long
@pytest.mark.skipif(not os.environ.get("OMNI_NB_TEST_DATA"), reason="needs MP-20: set OMNI_NB_TEST_DATA")
def test_on_mp20_most_relaxations_hit():
    data = Path(os.environ["OMNI_NB_TEST_DATA"], "crystals")
    result = discover(system="Na-Co-Si-O", budget=12, data_dir=data, jobs=2, progress=False)
    assert len(result.hits) >= 8
