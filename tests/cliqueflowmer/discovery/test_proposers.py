"""The maps of elements, against trying them all, and the filter of oxidation states."""

from itertools import product

import numpy as np
import pytest
from ase import Atoms
from hypothesis import given
from hypothesis import strategies as st

from omni_nb.cliqueflowmer.data.swap_files import load_swaps
from omni_nb.cliqueflowmer.discovery.goal import element_choices, make_goal
from omni_nb.cliqueflowmer.discovery.mapping import Maps
from omni_nb.cliqueflowmer.method.oxidation import is_neutral, usual_states
from omni_nb.cliqueflowmer.method.templates import Templates


@pytest.fixture(scope="module")
def templates(shipped, library):
    return Templates.of(shipped.network, library, [0] * len(library))


@pytest.mark.parametrize(
    "goal",
    [make_goal(system="Li-Mn-O"), make_goal(require="Na, halogens").within([3, 9, 11, 17, 26], "the test")],
    ids=["system", "group"],
)
def test_the_beam_finds_every_map_in_order_of_score(templates, goal):
    swaps = load_swaps()
    promise = np.random.default_rng(0).normal(size=len(templates))
    expected = {}
    for row in range(len(templates)):
        old, slots = np.unique(templates.atoms(row), return_inverse=True)
        for new in map(np.array, product(goal.allowed, repeat=len(old))):
            if goal.admits(new) and (new != old).any():
                expected[row, *new[slots]] = swaps.log_similarity[old, new].sum()
    found = list(Maps(templates, promise, goal, swaps).best_first(1, 9))
    assert expected and {(each.row, *each.numbers): each.similarity for each in found} == pytest.approx(expected)
    assert (np.diff([each.similarity + promise[each.row] for each in found]) < 1e-9).all()


@given(st.integers(1, 3), st.integers(1, 3), st.integers(1, 8))
def test_neutrality_is_that_of_trying_every_state(lithium, manganese, oxygen):
    totals = {lithium + sum(states) for states in product(usual_states(25), repeat=manganese)}
    assert is_neutral([3] * lithium + [25] * manganese + [8] * oxygen) == (2 * oxygen in totals)


@pytest.mark.parametrize("name, neutral", [("LiH", True), ("NaOH", True), ("BaSO4", True), ("BaO2", False)])
def test_an_element_may_be_a_cation_or_an_anion(name, neutral):
    assert is_neutral(Atoms(name).numbers) == neutral


@pytest.mark.parametrize("words", ["Pb,rare-earths", "pb, Rare earths", ["PB", "rare_earth"], "Pb; rare-earths,"])
def test_elements_may_be_typed_loosely(words):
    assert list(element_choices(words)) == ["Pb", "rare-earths"]
