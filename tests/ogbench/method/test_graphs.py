import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from omni_nb.ogbench.method import graphs
from omni_nb.ogbench.method.selection import select_nodes

SEEDS = st.integers(0, 10_000)


def test_wgcna_joins_the_most_positively_correlated_pairs():
    values = np.random.default_rng(0).normal(size=(30, 60))
    values[:, 1] = -values[:, 0]
    graph, correlations = graphs.wgcna_graph(values), np.corrcoef(values.T)
    joined = graph.adjacency().toarray() > 0
    assert graph.statistics()["density"] == pytest.approx(0.1) and not joined[0, 1]
    assert correlations[joined].min() >= correlations[~joined & ~np.eye(60, dtype=bool)].max() - 1e-12


@pytest.mark.parametrize(
    "correlation, fits, power",
    [(0.1, [0.5, 0.8, 0.91, 0.99], 3), (0.9, [0.95] * 15, 7), (0.1, [0.1] * 11 + [0.8, 0.2, 0.3, 0.4], 13)],
    ids=["the first good fit", "not while mean connectivity is above 100", "else the best fit"],
)
def test_the_choice_of_soft_power(correlation, fits, power, monkeypatch):
    remaining = iter(fits)
    monkeypatch.setattr(graphs, "scale_free_fit", lambda _: next(remaining))
    assert graphs.soft_power(np.full((201, 201), -correlation)) == power


def test_a_power_law_fits_perfectly():
    assert graphs.scale_free_fit(np.repeat(np.arange(1.0, 11), 2520 // np.arange(1, 11))) == pytest.approx(1)


@given(SEEDS, st.integers(1, 20), st.integers(0, 80))
def test_rewiring_keeps_degrees_and_statistics_are_networkxs(seed, nodes, count):
    graph = graphs.Graph.from_pairs(np.random.default_rng(seed).integers(nodes, size=(count, 2)), nodes)
    np.testing.assert_array_equal(graphs.rewire(graph, seed).degrees, graph.degrees)
    network, found = nx.from_scipy_sparse_array(graph.adjacency()), graph.statistics()
    expected = nx.density(network), nx.transitivity(network), nx.number_connected_components(network)
    assert (found["density"], found["clustering"], found["components"]) == pytest.approx(expected)


def test_rewiring_forgets_the_edges():
    ring = graphs.Graph.from_pairs([(node, (node + step) % 200) for node in range(200) for step in (1, 2, 3)], 200)
    assert ring.share_kept_in(graphs.rewire(ring, 0)) < 0.06 and ring.share_kept_in(ring) == 1


def test_rewiring_takes_a_real_graphs_overlap_far_below_a_plain_shuffles(gse3143):
    values = gse3143.features.to_numpy()
    nodes = select_nodes(values, np.unique(gse3143.labels, return_inverse=True)[1])
    graph = graphs.wgcna_graph(nodes.standardise(values))
    shuffled, rewired = (graphs.rewire(graph, 0, rounds) for rounds in (20, 200))
    assert 0.09 < graph.share_kept_in(rewired) < graph.share_kept_in(shuffled) / 2
    np.testing.assert_array_equal(rewired.degrees, graph.degrees)


def test_around_a_tight_cluster_rewiring_comes_near_the_least_overlap_that_the_degrees_allow():
    rng = np.random.default_rng(0)
    graph = graphs.wgcna_graph(rng.normal(size=(200, 60)) + rng.normal(size=(200, 1)) * np.linspace(0, 1, 60) ** 4)
    ends = np.triu_indices(60, 1)
    incidence = np.eye(60)[ends[0]].T + np.eye(60)[ends[1]].T
    least = linprog(graph.adjacency().toarray()[ends], A_eq=incidence, b_eq=graph.degrees, bounds=(0, 1)).fun
    assert 0.2 < least / len(graph.edges) <= graph.share_kept_in(graphs.rewire(graph, 0)) + 1e-6
    assert graph.share_kept_in(graphs.rewire(graph, 0)) < least / len(graph.edges) + 0.06
