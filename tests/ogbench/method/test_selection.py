import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_selection import f_classif

from omni_nb import InputError
from omni_nb.ogbench.method import selection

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
