"""The oracle's potential, and its elemental references."""

import os

import numpy as np
import pandas as pd
import pytest
from ase import Atoms
from ase.build import bulk

from omni_nb import cliqueflowmer
from omni_nb.cliqueflowmer import evaluate
from omni_nb.cliqueflowmer.data.readers import read_structures
from omni_nb.cliqueflowmer.oracle import relaxation
from omni_nb.cliqueflowmer.oracle.band_gap import band_gap
from omni_nb.cliqueflowmer.oracle.potential import Chgnet, fit_references
from omni_nb.cliqueflowmer.oracle.relaxation import relax

SALT, OTHER_SALT = bulk("NaCl", "rocksalt", a=5.65), bulk("NaCl", "cesiumchloride", a=3.5)
QUIET = {"jobs": 1, "progress": False}


@pytest.mark.filterwarnings("ignore:Converting a tensor")
def test_our_calculator_is_chgnets(library):
    from chgnet.model import CHGNetCalculator

    symmetric = bulk("ZnO", "wurtzite", a=3.1, c=5.3, u=0.36)
    rattled = symmetric.copy()
    rattled.rattle(0.1)
    without_angles = bulk("K")
    stock = CHGNetCalculator(use_device="cpu")
    for crystal in [symmetric, rattled, symmetric.repeat((2, 1, 1)), without_angles, *library[:8]]:
        ours, theirs = crystal.copy(), crystal.copy()
        ours.calc, theirs.calc = Chgnet(), stock
        for quantity in (Atoms.get_potential_energy, Atoms.get_forces, Atoms.get_stress):
            assert quantity(ours) == pytest.approx(quantity(theirs), abs=1e-3)


def test_the_springs_save_steps_and_reach_the_same_energy(library, monkeypatch):
    squeezed = [crystal.copy() for crystal in library[3:13]]
    for crystal in squeezed:
        crystal.set_cell(0.96 * crystal.cell, scale_atoms=True)
    ours = [relax(crystal, fmax=0.03) for crystal in squeezed]
    monkeypatch.setattr(relaxation, "spring_hessian", lambda crystal: 10 * np.eye(3 * len(crystal) + 9))
    plain = [relax(crystal, fmax=0.03) for crystal in squeezed]
    assert sum(each.steps for each in ours) < sum(each.steps for each in plain)
    assert [each.energy for each in ours] == pytest.approx([each.energy for each in plain], abs=0.02)


def test_only_a_hopeless_cell_is_given_up():
    shaken = SALT.repeat(2)
    shaken.rattle(0.2)
    whole = relax(shaken, steps=20, fmax=1e-6)
    assert relax(shaken, steps=20, fmax=1e-6, hopeless=whole.energy + 0.01).steps == 20
    assert relax(shaken, steps=20, fmax=1e-6, hopeless=whole.energy - 2).steps == 10


def test_fitted_references_recover_known_ones():
    crystals, truth = [SALT, bulk("Na"), bulk("KCl", "rocksalt", a=6.3), bulk("K")], {"Na": -1, "Cl": -2, "K": -3}
    labels = [relax(each, 0).energy - np.mean([truth[symbol] for symbol in each.symbols]) for each in crystals]
    assert fit_references(crystals, np.array(labels)) == pytest.approx(truth, abs=1e-4)


@pytest.mark.long
@pytest.mark.skipif(not os.environ.get("OMNI_NB_TEST_DATA"), reason="needs MP-20: set OMNI_NB_TEST_DATA")
def test_oracles_and_predictor_agree_with_dft_on_real_crystals(shipped):
    table = pd.read_parquet(f"{os.environ['OMNI_NB_TEST_DATA']}/crystals/mp20_subset.parquet")
    rows = table[table["split"] == "test"].sample(60, random_state=0)
    labels = rows["formation_energy_per_atom"].to_numpy()
    assert np.abs(evaluate(rows, steps=0, **QUIET).scores["formation_energy"] - labels).mean() < 0.05
    assert np.abs(cliqueflowmer.Model.load().predict(rows)["predicted"] - labels).mean() < 0.1
    rows = table[table["split"] == "test"].sample(400, random_state=0)  # most gaps are 0, so 60 say little
    gaps = [band_gap(entry.crystal) for entry in read_structures(rows)]
    assert np.abs(gaps - rows["band_gap"]).mean() < 0.6 * rows["band_gap"].mean()
