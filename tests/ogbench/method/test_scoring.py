"""The weighted metrics and the Cox model against the libraries', and their intervals' coverage."""

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from statsmodels.duration.hazard_regression import PHReg

from omni_nb.ogbench.method import scoring
from omni_nb.ogbench.method.cox import PenalisedCox
from omni_nb.ogbench.method.outcomes import martingale_residuals, survival_labels
from omni_nb.ogbench.method.training import cox_loss

SEEDS = st.integers(0, 10_000)


@given(SEEDS)
def test_weighted_scores_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    classes, weights = np.array(list("abc")), rng.exponential(size=(1, 30))
    table = scoring.prediction_table("classes", rng.dirichlet([1, 1, 1], 30).round(1), classes)
    table["label"] = rng.permutation(np.tile(classes, 10))
    f1 = metrics.f1_score(table["label"], table["predicted"], average="macro", sample_weight=weights[0])
    aurocs = [metrics.roc_auc_score(table["label"] == c, table[f"p_{c}"], sample_weight=weights[0]) for c in classes]
    assert scoring.weighted_scores("classes", table, weights).iloc[0].tolist() == pytest.approx([f1, np.mean(aurocs)])
    numbers = pd.DataFrame(rng.normal(size=(30, 2)), columns=["label", "predicted"])
    expected = metrics.r2_score(numbers["label"], numbers["predicted"], sample_weight=weights[0])
    assert scoring.weighted_scores("number", numbers, weights)["r2"].item() == pytest.approx(expected)


@given(SEEDS)
def test_concordance_counts_the_pairs(seed):
    rng = np.random.default_rng(seed)
    time, risk = rng.integers(6, size=(2, 25))
    event = rng.random(25) < 0.7
    credits = [
        (1 + np.sign(risk[i] - risk[j])) / 2
        for i in np.flatnonzero(event)
        for j in range(25)
        if time[i] < time[j] or (time[i] == time[j] and not event[j])
    ]
    assert scoring.concordance(time, event, risk, np.ones((1, 25))).item() == pytest.approx(np.mean(credits))


def test_the_cox_model_loss_and_residuals_are_statsmodels():
    rng = np.random.default_rng(0)
    genes = rng.normal(size=(80, 4))
    labels = survival_labels(rng.random(80) < 0.7, rng.exponential(np.exp(-genes[:, 0])).round(1))
    theirs = PHReg(labels["time"], genes, status=labels["event"].astype(int))
    expected = theirs.fit_regularized(alpha=0.1, L1_wt=0.5).params
    np.testing.assert_allclose(PenalisedCox(0.05, 0.05).fit(genes, labels).coef_, expected, atol=2e-3)
    np.testing.assert_allclose(martingale_residuals(labels) @ genes, theirs.score(np.zeros(4)))
    outcomes = torch.tensor(np.column_stack([labels["event"], labels["time"]]))
    loss = cox_loss(torch.tensor(genes @ expected)[:, None], outcomes).item()
    assert loss == pytest.approx(theirs.loglike(expected) / theirs.loglike(np.zeros(4)))


def test_a_resampled_interval_covers_the_truth():
    rng = np.random.default_rng(0)
    covered = []
    for seed in range(200):
        labels = rng.choice(["a", "b"], 80)
        table = pd.DataFrame({"label": labels, "p_a": 0.5, "p_b": 0.5})
        table["predicted"] = np.where(rng.random(80) < 0.75, labels, np.where(labels == "a", "b", "a"))
        draws = scoring.weighted_scores("classes", table, scoring.bootstrap_weights(np.arange(80), seed, 100))
        found = scoring.weighted_scores("classes", table)["macro_f1"].item()
        low, high = scoring.resampled_estimate(found, draws["macro_f1"].var(), 80).interval
        covered.append(low < 0.75 < high)
    assert 0.91 <= np.mean(covered) <= 0.99
