"""The latent search."""

import torch

from omni_nb.cliqueflowmer.method.search import Search, descend, es_gradient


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
