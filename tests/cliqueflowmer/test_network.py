"""The networks, the beam search and the latent search."""

from dataclasses import replace
from itertools import combinations_with_replacement

import pytest
import torch
from ase.build import bulk
from hypothesis import given
from hypothesis import strategies as st

from omni_nb.cliqueflowmer.method.beam import Chemistry, beam_search, plain_beam_search
from omni_nb.cliqueflowmer.method.charges import charge_table, is_balanced
from omni_nb.cliqueflowmer.method.contacts import crowding, separated
from omni_nb.cliqueflowmer.method.crystals import canonical, matches
from omni_nb.cliqueflowmer.method.decoding import Decoding, decode
from omni_nb.cliqueflowmer.method.flow import Prior, on_grid, sample_times, to_grid
from omni_nb.cliqueflowmer.method.geometry import stack, unstack, wrap
from omni_nb.cliqueflowmer.method.network import Network, losses, shuffled
from omni_nb.cliqueflowmer.method.optimisers import Muon
from omni_nb.cliqueflowmer.method.presets import PRESETS
from omni_nb.cliqueflowmer.method.search import Search, descend, es_gradient
from omni_nb.cliqueflowmer.method.tokens import START, STOP

ZINCITE = canonical(bulk("ZnO", "wurtzite", a=3.25, c=5.2))
NARROW = {"width": 32, "flow_width": 32, "embedding": 16, "blocks": 2, "flow_blocks": 1, "max_atoms": 8}


def untrained(preset, **changes):
    torch.manual_seed(0)
    network = Network(replace(PRESETS[preset][0], **NARROW | changes)).eval()
    network.known[[3, 8, 9, 30]] = True
    return network


@pytest.mark.parametrize("preset", ["laptop", "paper"])
def test_every_part_gets_a_gradient_and_decodes(preset):
    network = untrained(preset).train()
    terms = losses(network, stack([ZINCITE] * 4), torch.arange(4.0), PRESETS[preset][1])
    sum(terms[name] for name in ("atoms", "lattice", "positions", "predictor", "kl")).backward()
    for name, part in network.named_children():
        assert any(each.grad is not None and each.grad.any() for each in part.parameters()) == ("slow" not in name)
    crystals = decode(network.eval(), torch.randn(3, 121), Decoding(flow_steps=3, drafts=2))
    assert all(network.shape.min_atoms <= len(each) <= 8 and set(each.numbers) <= {3, 8, 9, 30} for each in crystals)


@pytest.mark.parametrize("preset", ["laptop", "paper"])
@pytest.mark.parametrize("width", [1, 3, 10])
def test_cached_beams_equal_plain_ones(preset, width):
    network, latents = untrained(preset), 3 * torch.randn(5, 121)
    network.atoms.head[1][-1].weight.data *= 10
    network.atoms.head[1][-1].bias.data[STOP] -= 6  # so that sequences run long
    assert beam_search(network, latents, width) == [plain_beam_search(network, each, width) for each in latents]


def test_the_shipped_model_gives_the_same_atoms_either_way(shipped):
    latents = torch.cat([shipped.starts[:8], shipped.sample(8, 0)])
    assert beam_search(shipped.network, latents) == [plain_beam_search(shipped.network, each) for each in latents]


def test_a_wide_beam_finds_the_most_likely_sequence():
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


def test_separating_leaves_a_real_crystal_alone(shipped):
    batch, contacts = stack([ZINCITE]), shipped.network.contacts
    assert crowding(batch, contacts) == 0 and contacts[9, 9] > 1.8  # fluoride ions, not F2
    assert wrap(separated(batch, contacts).positions - batch.positions).abs().max() < 1e-4


def test_shuffling_keeps_the_crystal_and_groups_its_elements():
    torch.manual_seed(0)
    batch = shuffled(stack([ZINCITE] * 20))
    assert {tuple(row) for row in batch.numbers.tolist()} == {(8, 8, 30, 30), (30, 30, 8, 8)}
    assert all(matches(each, ZINCITE) for each in unstack(batch)[:5])


@given(st.floats(0, 1), st.floats(-0.45, 0.45))
def test_the_grid_gives_the_exact_way_to_go(end, way):
    end = torch.tensor([end])
    assert torch.isclose(on_grid(end).sum(), torch.tensor(1.0), atol=1e-4)
    assert torch.isclose((on_grid(end) * to_grid(wrap(end - way))).sum(), torch.tensor(way), atol=1e-4)


def test_the_priors_density_does_not_depend_on_size():
    torch.manual_seed(0)
    prior = Prior(periodic=False)
    volumes = [prior.restore(prior.sample(20_000, n)[0], n)[:, :3].sum(1).exp().mean() / n for n in (2, 20)]
    times = sample_times(20_000)
    assert torch.isclose(*volumes, rtol=0.03) and times.min() >= 0 and times.max() < 1
    assert 0.003 < (times < 0.02).float().mean() + (times > 0.98).float().mean() < 0.008  # the uniform tenth


def test_muon_is_torchs():
    torch.manual_seed(0)
    starts = [torch.randn(shape) / 10 for shape in [(32, 64), (64, 32), (48, 48)]]
    ours, theirs = ([each.clone().requires_grad_() for each in starts] for _ in range(2))
    optimisers = Muon(ours, 0.01, 0.1), torch.optim.Muon(theirs, 0.01, 0.1, adjust_lr_fn="match_rms_adamw")
    for _ in range(4):
        for first, second in zip(ours, theirs, strict=True):
            first.grad = torch.randn_like(first)
            second.grad = first.grad.clone()
        for optimiser in optimisers:
            optimiser.step()
    for start, first, second in zip(starts, ours, theirs, strict=True):
        assert (first - second).norm() < 0.05 * (second - start).norm()


def test_es_sees_only_ranks():
    slope, latents = torch.randn(6), torch.randn(4, 6)
    gentle, steep = (
        es_gradient(objective, latents, 20, 0.05, torch.Generator().manual_seed(0))
        for objective in (lambda z: z @ slope, lambda z: (z @ slope).exp() * 100)
    )
    assert torch.equal(gentle, steep)


def test_the_papers_decay_shrinks_a_latent_to_0_787():
    path = descend(lambda z: 0 * z.sum(-1), torch.ones(1, 2), Search(0.6, 2000, gradient="backprop"))
    assert path.shape == (11, 1, 2) and torch.allclose(path[-1], torch.tensor(0.787), atol=1e-3)
