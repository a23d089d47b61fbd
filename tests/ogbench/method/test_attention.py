import torch

from omni_nb.ogbench.method.attention import BlockAttention, neighbour_blocks


def test_attention_dropout_has_the_right_gradient():
    torch.manual_seed(0)
    blocks = neighbour_blocks(torch.randint(6, (2, 20)), 6, slots=8)

    def attend(*tensors):
        torch.manual_seed(1)
        return BlockAttention.apply(*tensors, blocks, 0.2, 0.4, True)

    inputs = [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in [(6, 2, 3), (6, 2, 3), (2, 3)]]
    assert torch.autograd.gradcheck(attend, inputs)
