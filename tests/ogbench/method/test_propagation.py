import pytest
import torch

from omni_nb.ogbench.method.propagation import dropout_mask


@pytest.mark.parametrize("rate", [0, 0.1, 0.5, 0.9, 1])
def test_dropout_rate(rate):
    torch.manual_seed(0)
    mask = dropout_mask(torch.empty(50_001, 4), rate)
    assert (mask == 0).float().mean(0).tolist() == pytest.approx([rate] * 4, abs=0.01)
    assert mask.mean() == pytest.approx(float(rate < 1), abs=0.02)
