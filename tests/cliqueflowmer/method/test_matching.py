"""Ruling pairs out saves pymatgen's time, and changes none of its answers."""

import numpy as np
import pytest
from ase import Atoms

from omni_nb.cliqueflowmer.method import matching
from omni_nb.cliqueflowmer.method.crystals import fault, matches


def random_cells(formula, count, rng):
    cells = []
    while len(cells) < count:
        cell = [*rng.uniform(2.8, 5.6, 3), *rng.uniform(70, 110, 3)]
        crystal = Atoms(formula, scaled_positions=rng.random((len(Atoms(formula)), 3)), cell=cell, pbc=True)
        if not fault(crystal):
            cells.append(crystal)
    return cells


@pytest.mark.parametrize("formula", ["Ti2O4", "NaCl", "C4", "Ca2Ti2O10"])
def test_ruling_pairs_out_changes_none_of_pymatgens_answers(formula):
    rng = np.random.default_rng(0)
    answers = []
    for crystal in random_cells(formula, 25, rng):
        shaken = crystal[rng.permutation(len(crystal))]
        shaken.set_cell((np.eye(3) + rng.normal(0, 0.03, (3, 3))) @ crystal.cell.array, scale_atoms=True)
        shaken.positions += rng.normal(0, rng.uniform(0.1, 0.5), (len(crystal), 3))
        if not fault(shaken):
            answers.append(matches(shaken, crystal))
            assert (shaken in matching.Catalogue([crystal])) == answers[-1]
    assert set(answers) == {True, False}


def test_few_pairs_of_one_formula_reach_pymatgen(monkeypatch):
    cells = random_cells("Ti2O4", 120, np.random.default_rng(0))
    fit, asked = matching.MATCHER.fit, []
    monkeypatch.setattr(matching.MATCHER, "fit", lambda *pair, **how: asked.append(pair) or fit(*pair, **how))
    assert matching.first_of_kind([*cells, cells[7].repeat((1, 2, 1))]) == [True] * 120 + [False]
    assert len(asked) < 120  # of 7,260
