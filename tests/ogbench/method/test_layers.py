"""The shared layers against stock PyG."""

from copy import deepcopy

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn
from torch_geometric import nn as pyg

from omni_nb import InputError
from omni_nb.ogbench import share_graph
from omni_nb.ogbench.method import layers, networks

BACKWARDS = {"flow": "target_to_source"}


CONVS = {
    "gcn": lambda: pyg.GCNConv(4, 3),
    "gcn improved": lambda: pyg.GCNConv(4, 6, improved=True, bias=False, **BACKWARDS),
    "gcn no loops": lambda: pyg.GCNConv(4, 3, add_self_loops=False),
    "gcn plain mean": lambda: pyg.GCNConv(4, 3, normalize=False, aggr="mean"),
    "sage": lambda: pyg.SAGEConv(4, 3),
    "sage backwards": lambda: pyg.SAGEConv(4, 3, root_weight=False, **BACKWARDS),
    "sage projected": lambda: pyg.SAGEConv(4, 3, aggr="sum", project=True, normalize=True),
    "gin": lambda: networks.gin_conv(4),
    "gin batch norm": lambda: pyg.GINConv(nn.Sequential(nn.Linear(4, 3), nn.BatchNorm1d(3)), eps=0.3, train_eps=True),
    "cheb": lambda: pyg.ChebConv(4, 3, K=2),
    "cheb 1": lambda: pyg.ChebConv(4, 3, K=1, bias=False),
    "cheb 4": lambda: pyg.ChebConv(4, 3, K=4, normalization="rw", **BACKWARDS),
    "cheb unnormalised": lambda: pyg.ChebConv(4, 3, K=3, normalization=None),
    "gatv2": lambda: pyg.GATv2Conv(4, 3, heads=2),
    "gatv2 no loops": lambda: pyg.GATv2Conv(4, 3, heads=3, concat=False, add_self_loops=False, **BACKWARDS),
    "gatv2 tied": lambda: pyg.GATv2Conv(
        4, 2, heads=2, share_weights=True, residual=True, negative_slope=0.5, bias=False
    ),
}


def batched(edges, nodes, batch):
    return torch.cat([edges + sample * nodes for sample in range(batch)], dim=1)


def assert_matches(conv, edges, nodes, share=share_graph, **stock_arguments):
    for parameter in conv.parameters():
        nn.init.normal_(parameter, std=0.5)  # a bias starts at zero, which would hide its absence
    shared, x = share(deepcopy(conv), edges, nodes), torch.randn(3, nodes, 4, requires_grad=True)
    expected = conv(x.flatten(0, 1), batched(edges, nodes, 3), **stock_arguments).unflatten(0, (3, nodes))
    actual, probe = shared(x), torch.randn_like(expected)
    assert list(shared.state_dict()) == list(conv.state_dict())
    gradients = [
        torch.autograd.grad(out, [x, *each.parameters()], probe) for out, each in ((actual, shared), (expected, conv))
    ]
    torch.testing.assert_close((actual, gradients[0]), (expected, gradients[1]), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("name", CONVS)
@pytest.mark.parametrize("extra", [0, 15, 120], ids=["bare", "sparse", "dense"])
def test_outputs_and_gradients_on_an_awkward_graph(name, extra):
    """Nodes 12 and 13 are isolated, 0 has two self-loops, 1 → 2 is repeated, and edges are directed."""
    torch.manual_seed(extra)
    edges = torch.cat([torch.tensor([[0, 0, 1, 1, 3], [0, 0, 2, 2, 1]]), torch.randint(12, (2, extra))], dim=1)
    assert_matches(CONVS[name](), edges, 14)


@pytest.mark.parametrize("name", [name for name in CONVS if name.startswith("gatv2")])
def test_the_attention_that_a_gpu_runs(name, monkeypatch):
    monkeypatch.setattr(layers.SharedGATv2, "_is_fused", lambda *_: False)
    monkeypatch.setattr(layers, "BLOCK_VALUES", 400)  # several blocks
    torch.manual_seed(0)
    assert_matches(CONVS[name](), torch.randint(12, (2, 60)), 14)


@pytest.mark.parametrize("name", ["gatv2", "sage"])
def test_a_batch_wide_enough_for_threads_and_padding(name, monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    torch.manual_seed(0)
    conv, edges, x = CONVS[name](), torch.randint(240, (2, 13_000)), torch.randn(256, 240, 4, requires_grad=True)
    actual = share_graph(conv, edges, 240)(x)[[0, -1]]
    expected = torch.stack([conv(x[row], edges) for row in (0, -1)])
    gradients = [torch.autograd.grad(out.square().mean(), [x, *conv.parameters()]) for out in (actual, expected)]
    torch.testing.assert_close((actual, gradients[0]), (expected, gradients[1]), atol=1e-4, rtol=1e-4)


def test_a_layer_whose_width_is_found_at_its_first_call():
    conv, edges, x = pyg.SAGEConv(-1, 3), torch.tensor([[0], [1]]), torch.randn(1, 2, 4)
    torch.testing.assert_close(share_graph(conv, edges, 2)(x)[0], conv(x[0], edges))


@settings(max_examples=120)
@given(
    st.sampled_from(["gcn", "sage", "gin", "cheb", "gatv2", "gatv2 no loops"]), st.integers(1, 12), st.integers(0, 40)
)
def test_any_graph(name, nodes, count):
    torch.manual_seed(nodes * 100 + count)
    assert_matches(CONVS[name](), torch.randint(nodes, (2, count)), nodes)


def test_gps_and_graph_norm_are_pygs():
    torch.manual_seed(0)
    sample = torch.arange(3).repeat_interleave(9)
    assert_matches(
        pyg.GPSConv(4, networks.gin_conv(4), heads=2), torch.randint(9, (2, 20)), 9, networks.SharedGPS, batch=sample
    )
    ours, theirs, x = networks.GraphNorm(4), pyg.GraphNorm(4), torch.randn(3, 9, 4)
    theirs.load_state_dict({name: nn.init.normal_(value) for name, value in ours.state_dict().items()})
    torch.testing.assert_close(ours(x.transpose(0, 1)).transpose(0, 1).flatten(0, 1), theirs(x.flatten(0, 1), sample))


@pytest.mark.parametrize("name", ["gcn", "sage", "gin", "cheb", "gatv2"])
def test_parameters_are_shared_and_follow_a_cast(name):
    conv = CONVS[name]()
    shared = share_graph(conv, torch.tensor([[0], [1]], dtype=torch.int32), 9)
    assert [id(each) for each in shared.parameters()] == [id(each) for each in conv.parameters()]
    assert shared.double()(torch.randn(2, 9, 4).double()).dtype == torch.float64


@pytest.mark.parametrize(
    "conv, edges, message",
    [
        (pyg.GATConv(4, 3), [[0], [1]], "Choose from: GCNConv"),
        (pyg.SAGEConv(4, 3, aggr="max"), [[0], [1]], "aggr='max'"),
        (pyg.GATv2Conv(4, 3, edge_dim=2), [[0], [1]], "edge_dim"),
        (pyg.GCNConv(4, 3), [[0], [5]], "names node 5"),
        (pyg.GCNConv(4, 3), [[0, 1]], "shape"),
        (pyg.GCNConv(4, 3), [[0], [1]], r"Expected \[batch, 5, features\]"),
    ],
)
def test_refusals(conv, edges, message):
    with pytest.raises(InputError, match=message):
        share_graph(conv, torch.tensor(edges), 5)(torch.randn(5, 4))


@pytest.mark.parametrize(
    "attach",
    [
        lambda conv: conv.register_forward_hook(lambda *_: None),
        lambda conv: conv.register_message_forward_hook(lambda *_: None),
        lambda conv: setattr(conv, "explain", True),
    ],
)
def test_a_hook_or_a_mask_is_refused_whenever_it_comes(attach):
    conv, edges = pyg.GCNConv(2, 2), torch.tensor([[0], [1]])
    shared = share_graph(conv, edges, 2)
    with pytest.raises(InputError, match="edge weights"):
        shared(torch.ones(1, 2, 2), edge_weight=torch.ones(1))
    attach(conv)
    for call in (lambda: shared(torch.ones(1, 2, 2)), lambda: share_graph(conv, edges, 2)):
        with pytest.raises(InputError, match="hook or an explainer"):
            call()


def test_the_mode_follows_the_original():
    conv, edges, x = pyg.GATv2Conv(2, 2, dropout=0.9), torch.randint(9, (2, 40)), torch.randn(1, 9, 2)
    shared = share_graph(conv, edges, 9)
    conv.eval()
    torch.testing.assert_close(shared(x)[0], conv(x[0], edges))
    assert shared.train().training and conv.training
