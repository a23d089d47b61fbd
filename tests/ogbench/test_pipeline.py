"""Selection and graphs."""

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_selection import f_classif

from omni_nb import InputError
from omni_nb.ogbench.method import graphs, selection
from omni_nb.ogbench.method.networks import positional_encoding

SEEDS = st.integers(0, 10_000)


def cohort(seed, classes=3):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(24, 9)).round(1), rng.permutation(np.arange(24) % classes)  # rounding makes ties


@given(SEEDS, st.integers(2, 4), st.booleans())
def test_distance_correlation_is_the_textbooks(seed, classes, ordered):
    def centred(distances):
        return distances - distances.mean(0) - distances.mean(1)[:, None] + distances.mean()

    values, codes = cohort(seed, classes)
    b = centred(np.abs(codes[:, None] - codes) if ordered else 1.0 * (codes[:, None] != codes))
    matrices = [centred(np.abs(column[:, None] - column)) for column in values.T]
    expected = [np.sqrt((a * b).mean() / np.sqrt((a * a).mean() * (b * b).mean())) for a in matrices]
    np.testing.assert_allclose(selection.distance_correlation(values, codes, ordered), expected, atol=1e-8)


@given(SEEDS)
def test_correlation_is_pearsons_or_anovas(seed):
    values, codes = cohort(seed)
    np.testing.assert_allclose(
        selection.correlation(values, codes, True), np.abs(np.corrcoef(codes, values.T)[0, 1:]), atol=1e-9
    )
    eta2 = selection.correlation(values, codes) ** 2
    np.testing.assert_allclose(eta2 / 2 / ((1 - eta2) / 21), f_classif(values, codes)[0], atol=1e-8)


@pytest.mark.parametrize("selector", selection.SELECTORS)
def test_gaps_are_filled_and_dead_genes_never_chosen(selector):
    values, codes = cohort(0)
    values[:, 0], values[:, 1], values[3, 2] = np.nan, 0.1, np.nan
    nodes = selection.select_nodes(values, codes, selector)
    assert sorted(nodes.columns) == list(range(2, 9))
    standardised = nodes.standardise(values)
    np.testing.assert_allclose([standardised.mean(0), standardised.std(0) - 1], 0, atol=1e-6)
    assert standardised[3, list(nodes.columns).index(2)] == 0


@pytest.mark.parametrize("samples, ratio, count", [(374, 1.0, 374), (497, 0.3, 1656), (448, 0.8, 560), (30, 0.3, 100)])
def test_the_ratio_sets_the_number_of_nodes(samples, ratio, count):
    values = np.random.default_rng(0).normal(size=(samples, 1700)) * np.arange(1, 1701)
    nodes = selection.select_nodes(values, np.arange(samples) % 2, "variance", ratio)
    assert len(nodes.columns) == count and nodes.columns[0] == values.var(0).argmax()


@pytest.mark.parametrize(
    "setting", [{"ratio": 0}, {"ratio": float("nan")}, {"ratio": 99}, {"selector": "best"}, {"max_nodes": 0}]
)
def test_bad_selection_settings(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        selection.select_nodes(*cohort(0), **setting)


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


def test_positional_encodings():
    path = graphs.Graph.from_pairs([(0, 1), (1, 2), (2, 3)], 5)
    edges, loops = torch.from_numpy(path.edge_index()), path.adjacency().toarray() + np.eye(5)
    walk = loops / loops.sum(1, keepdims=True)
    returns = [np.diag(np.linalg.matrix_power(walk, steps)) for steps in range(1, 11)]
    np.testing.assert_allclose(positional_encoding(edges, 5, "rwse").T, returns, atol=1e-6)
    vectors = positional_encoding(edges, 5, "lappe")
    assert vectors[0, 0] * vectors[1, 0] > 0 > vectors[0, 0] * vectors[3, 0] and not vectors[:, 3:].any()
