"""The beam search, with and without its cache and its chemistry."""

from itertools import combinations_with_replacement

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from omni_nb.cliqueflowmer.method.beam import Chemistry, beam_search, plain_beam_search
from omni_nb.cliqueflowmer.method.charges import charge_table, is_balanced
from omni_nb.cliqueflowmer.method.search import Search, descend
from omni_nb.cliqueflowmer.method.tokens import START, STOP


@pytest.mark.parametrize("preset", ["laptop", "paper"])
@pytest.mark.parametrize("width", [1, 3, 10])
def test_cached_beams_equal_plain_ones(untrained, preset, width):
    network, latents = untrained(preset), 3 * torch.randn(5, 121)
    network.atoms.head[1][-1].weight.data *= 10
    network.atoms.head[1][-1].bias.data[STOP] -= 6  # so that sequences run long
    assert beam_search(network, latents, width) == [plain_beam_search(network, each, width) for each in latents]


def test_the_shipped_model_gives_the_same_atoms_either_way(shipped):
    latents = torch.cat([shipped.starts[:8], shipped.sample(8, 0)])
    assert beam_search(shipped.network, latents) == [plain_beam_search(shipped.network, each) for each in latents]


def test_a_wide_beam_finds_the_most_likely_sequence(untrained):
    network, latent = untrained("laptop", min_atoms=2, max_atoms=3), torch.randn(1, 121)

    def likelihood(atoms):
        scores = network.atoms(torch.tensor([[START, *atoms]]), latent, network.elements)[0]
        return scores[range(len(scores)), [*atoms, STOP]].sum()

    every = [list(atoms) for size in (2, 3) for atoms in combinations_with_replacement([3, 30, 8, 9], size)]
    assert beam_search(network, latent, 50) == [max(every, key=likelihood)]


@given(st.lists(st.sampled_from([1, 3, 8, 9, 26, 57, 79, 90]), unique=True), st.integers(0, 4), st.integers(0, 99))
def test_required_and_excluded_elements_are_obeyed(shipped, elements, split, seed):
    chemistry = Chemistry(elements[:split], elements[split:])
    for atoms in beam_search(shipped.network, shipped.sample(3, seed), 4, chemistry):
        assert set(chemistry.require) <= set(atoms) and not set(chemistry.exclude) & set(atoms) and 0 < len(atoms) <= 20


def test_balanced_decoding_changes_only_what_is_unbalanced(shipped):
    latents = descend(shipped.cost, shipped.starts[:30], Search(steps=20))[-1]
    free, bound = (beam_search(shipped.network, latents, chemistry=Chemistry(balanced=rule)) for rule in (False, True))
    before, after = ([bool(is_balanced(charge_table()[atoms].sum(0))) for atoms in each] for each in (free, bound))
    assert sum(before) < sum(after) and sum(after) >= 27 and all(bound)
    assert all(first == second for first, second, fine in zip(free, bound, before, strict=True) if fine)
