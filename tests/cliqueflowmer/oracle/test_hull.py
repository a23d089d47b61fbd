"""Our convex hull is pymatgen's."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymatgen.analysis.phase_diagram import PDEntry, PhaseDiagram
from pymatgen.core import Composition

from omni_nb.cliqueflowmer.method.crystals import formula
from omni_nb.cliqueflowmer.oracle.hull import Hull

SYSTEM = {3: "Li", 8: "O", 15: "P", 25: "Mn"}
FORMULAS = (
    st.lists(st.sampled_from(list(SYSTEM)), min_size=2, max_size=6).filter(lambda z: len(set(z)) > 1).map(formula)
)


@given(st.dictionaries(FORMULAS, st.integers(-30, 5).map(lambda tenths: tenths / 10), max_size=12), FORMULAS)
def test_the_energy_at_any_composition(energies, query):
    listed = dict.fromkeys(SYSTEM.values(), 0) | energies
    diagram = PhaseDiagram([PDEntry(text, energy * Composition(text).num_atoms) for text, energy in listed.items()])
    expected = diagram.get_hull_energy_per_atom(Composition(query))
    assert Hull(SYSTEM.values(), energies).energy(query) == pytest.approx(expected, abs=1e-9)
