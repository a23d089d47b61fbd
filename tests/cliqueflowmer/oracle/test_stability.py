"""Stability is counted only where it is known."""

import pandas as pd
import pytest
from ase import Atoms
from ase.build import bulk, fcc111, molecule
from ase.calculators.emt import EMT

from omni_nb import InputError
from omni_nb.cliqueflowmer import evaluate
from omni_nb.cliqueflowmer.data.readers import read_structures
from omni_nb.cliqueflowmer.oracle.potential import Chgnet
from omni_nb.cliqueflowmer.oracle.shared_scale import mp2020_correction
from omni_nb.core.errors import is_machine_fault

QUICK = {"steps": 0, "jobs": 1, "progress": False}
SALT, MAGNESIA = bulk("NaCl", "rocksalt", a=5.69), bulk("MgO", "rocksalt", a=4.25)
VERDICTS = ["stable", "metastable", "sun", "sun_star"]


def reference(*compounds):
    return pd.DataFrame(compounds, columns=["structure", "formation_energy_per_atom"], dtype=object)


def test_a_hole_is_never_stable_and_has_no_height_in_the_mean(cases):
    known = read_structures(cases / "reference.csv")[0]
    result = evaluate([cases / "NaCl_zincblende.cif", known], reference=cases / "reference.csv", **QUICK)
    salt, listed = result.scores.to_dict("records")
    assert salt["hole"] and salt["e_above_hull"] < -1.5 and not any(salt[name] for name in VERDICTS)
    assert listed["metastable"] and not listed["hole"]
    assert result.summary.set_index("figure")["value"]["e_above_hull"] == listed["e_above_hull"]


def test_just_below_a_hull_of_elements_is_a_hole_but_an_element_is_not():
    alloy = Atoms("CuAu", scaled_positions=[[0, 0, 0], [0.5, 0.5, 0.5]], cell=[2.86, 2.86, 3.66], pbc=True)
    elements = reference((bulk("Cu"), 0), (bulk("Au"), 0))
    scores = evaluate([alloy, bulk("Cu")], reference=elements, **QUICK).scores
    assert -0.25 < scores["e_above_hull"][0] < 0 and scores["hole"].tolist() == [True, False]
    assert not scores.loc[0, VERDICTS].any() and scores["metastable"][1]


class Shifted(Chgnet):
    """CHGNet with `shift(crystal)` eV added for each atom."""

    def __init__(self, shift):
        super().__init__()
        self.shift = shift

    def calculate(self, atoms=None, *arguments):
        super().calculate(atoms, *arguments)
        self.results["energy"] += self.shift(atoms) * len(atoms)


@pytest.mark.parametrize("times", [0, 1], ids=["corrected", "raw"])
def test_another_calculator_is_put_on_the_references_scale(times, shipped):
    crystals = [SALT, MAGNESIA, bulk("MgO", "cesiumchloride", a=2.66)]
    known = reference((SALT, -2.1), (MAGNESIA, -3.05))
    calculator = Shifted(lambda crystal: -times * mp2020_correction(crystal))
    theirs = evaluate(crystals, reference=known, calculator=calculator, elemental_energies=shipped.references, **QUICK)
    ours = evaluate(crystals, reference=known, **QUICK).scores
    assert theirs.scores["e_above_hull"].tolist() == pytest.approx(ours["e_above_hull"].tolist(), abs=1e-4)
    assert ours["metastable"].tolist() == [True, True, False] and ("corrections" in repr(theirs)) == bool(times)


def test_stability_is_withheld_on_a_scale_that_cannot_be_mended(shipped):
    options = {"calculator": Shifted(lambda crystal: -0.2), "elemental_energies": shipped.references}
    scores = evaluate(SALT, reference=reference((SALT, -2.1)), **options, **QUICK).scores
    assert "not on the reference's scale" in scores["problem"][0] and not scores[VERDICTS].any(axis=None)


@pytest.mark.parametrize("periodic", [False, True], ids=["as built", "as a CIF would hold it"])
@pytest.mark.parametrize("atoms", [molecule("H2O", vacuum=3), fcc111("Cu", (1, 1, 3), vacuum=5)], ids=["water", "slab"])
def test_molecules_and_slabs_are_not_crystals(atoms, periodic):
    atoms = atoms.copy()
    atoms.pbc |= periodic
    scores = evaluate([atoms, SALT], **QUICK).scores
    assert scores["valid"].tolist() == [False, True] and "not periodic in all three directions" in scores["problem"][0]


def test_a_lone_molecule_is_refused():
    with pytest.raises(InputError, match="not periodic in all three directions"):
        evaluate(molecule("H2O", vacuum=3), **QUICK)


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("DefaultCPUAllocator: can't allocate memory")])
def test_running_out_of_memory_is_not_the_crystals_fault(error):
    class Hungry(EMT):
        def calculate(self, *arguments):
            raise error

    with pytest.raises((MemoryError, RuntimeError)) as stopped:
        evaluate(bulk("Cu"), calculator=Hungry(), **QUICK)
    assert is_machine_fault(stopped.value)
