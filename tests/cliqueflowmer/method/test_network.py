"""The networks, their inputs and their optimiser."""

import pytest
import torch
from ase.build import bulk
from hypothesis import given
from hypothesis import strategies as st

from omni_nb.cliqueflowmer.method.contacts import crowding, separated
from omni_nb.cliqueflowmer.method.crystals import canonical, matches
from omni_nb.cliqueflowmer.method.decoding import Decoding, decode
from omni_nb.cliqueflowmer.method.flow import Prior, on_grid, sample_times, to_grid
from omni_nb.cliqueflowmer.method.geometry import stack, unstack, wrap
from omni_nb.cliqueflowmer.method.network import losses, shuffled
from omni_nb.cliqueflowmer.method.optimisers import Muon
from omni_nb.cliqueflowmer.method.presets import PRESETS

ZINCITE = canonical(bulk("ZnO", "wurtzite", a=3.25, c=5.2))


@pytest.mark.parametrize("preset", ["laptop", "paper"])
def test_every_part_gets_a_gradient_and_decodes(untrained, preset):
    network = untrained(preset).train()
    terms = losses(network, stack([ZINCITE] * 4), torch.arange(4.0), PRESETS[preset][1])
    sum(terms[name] for name in ("atoms", "lattice", "positions", "predictor", "kl")).backward()
    for name, part in network.named_children():
        assert any(each.grad is not None and each.grad.any() for each in part.parameters()) == ("slow" not in name)
    crystals = decode(network.eval(), torch.randn(3, 121), Decoding(flow_steps=3, drafts=2))
    assert all(network.shape.min_atoms <= len(each) <= 8 and set(each.numbers) <= {3, 8, 9, 30} for each in crystals)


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
