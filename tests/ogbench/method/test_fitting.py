"""Tuning is fair, and the test rows take no part in a fit."""

from dataclasses import replace

import numpy as np
import pytest

from omni_nb.ogbench.data.simulation import simulate_modules
from omni_nb.ogbench.method.arms import MODELS
from omni_nb.ogbench.method.fitting import candidates, fit_fold, tune
from omni_nb.ogbench.method.protocol import Protocol, make_folds


@pytest.mark.parametrize("name", ["elastic_net", "gcn"])
def test_one_test_sample_is_predicted_the_same_whatever_the_others_hold(name):
    cohort, _ = simulate_modules(samples=60)
    fold, arm = make_folds(cohort, Protocol(3, 1))[0], MODELS[name].but(epochs=3)
    features, labels = cohort.features.copy(), cohort.labels.copy()
    features.iloc[fold.train[:9], :30] = features.iloc[fold.test[0], :30] = np.nan
    honest = fit_fold(arm, replace(cohort, features=features.copy()), fold, budget=3)
    features.iloc[fold.test[1:]] = 50 * features.iloc[fold.test[1:]] ** 2
    labels[fold.test] = labels[fold.test[::-1]]
    tampered = fit_fold(arm, replace(cohort, features=features, labels=labels), fold, budget=3)
    assert (honest.scores["settings"], honest.graph) == (tampered.scores["settings"], tampered.graph)
    np.testing.assert_array_equal(honest.selected, tampered.selected)
    np.testing.assert_allclose(*(fit.predictions.filter(like="p_").iloc[0] for fit in (honest, tampered)), atol=1e-6)


def test_every_model_tries_as_many_settings_and_tuning_picks_the_better():
    assert {len({str(each) for each in candidates(arm, 18, 0)}) for arm in MODELS.values()} == {18}
    cohort, _ = simulate_modules(samples=80)
    cohort.features["gene0"] += 5 * (cohort.labels == "scattered")
    crippled = replace(MODELS["elastic_net"].but(C=1e-5, l1_ratio=1), space={"C": [1e-5, 1]})
    assert tune(crippled, cohort, make_folds(cohort, Protocol())[0], budget=2) == {"C": 1}
