"""No label leaks into a score, and a real signal is found."""

from dataclasses import replace

import numpy as np
import pytest

from omni_nb.ogbench.data import datasets
from omni_nb.ogbench.method import estimator, selection
from omni_nb.ogbench.method.arms import make_arms
from omni_nb.ogbench.method.evaluation import evaluate
from omni_nb.ogbench.method.protocol import Protocol


@pytest.fixture(scope="module")
def tumours(gse3143):
    """Real patients, with enough of their genes for some to follow any labels by chance."""
    return replace(gse3143, features=gse3143.features.iloc[:, :400])


def assert_chance_on_shuffled_labels(cohort, prepare=lambda shuffled: None):
    aurocs = []
    arms = make_arms("elastic_net", max_nodes=20)
    for seed in range(10):
        shuffled = replace(cohort, labels=np.random.default_rng(seed).permutation(cohort.labels))
        prepare(shuffled)
        aurocs.append(evaluate([(shuffled, arms)], Protocol(3, 1, seed=seed), jobs=1).scores()["auroc"].item())
    print(f"Mean AUROC over ten shuffles: {np.mean(aurocs):.3f}")
    assert np.mean(aurocs) == pytest.approx(0.5, abs=0.05)


def test_shuffled_labels_score_at_chance(tumours):
    assert_chance_on_shuffled_labels(tumours)


def test_that_test_fails_when_selection_leaks(tumours, monkeypatch):
    def leak(cohort):
        _, codes = np.unique(cohort.labels, return_inverse=True)
        nodes = selection.select_nodes(cohort.features.to_numpy(), codes, max_nodes=20)
        monkeypatch.setattr(estimator, "select_nodes", lambda *_: nodes)

    with pytest.raises(AssertionError):
        assert_chance_on_shuffled_labels(tumours, leak)


@pytest.mark.long
def test_real_tumours_are_classified(omics):
    cohort = datasets.load_hub_cohort("tcga_er", "unused", "unused", omics)
    arms = make_arms("elastic_net,mlp,chebnet")
    assert evaluate([(cohort, arms)], Protocol(3, 1), jobs=1).scores()["macro_f1"].min() >= 0.85
