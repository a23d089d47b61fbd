"""Nothing leaks, budgets are equal, and the controls can tell a useful graph from a useless one."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.ogbench import compare
from omni_nb.ogbench.data import datasets
from omni_nb.ogbench.method import classical as baselines
from omni_nb.ogbench.method import protocol, selection
from omni_nb.ogbench.method.arms import MODELS, make_arms
from omni_nb.ogbench.method.evaluation import evaluate
from omni_nb.ogbench.method.protocol import Protocol, candidates, fit_fold, make_folds


@pytest.fixture(scope="module")
def gse3143():
    return datasets.load_survset("gse3143")


def assert_chance_on_shuffled_labels(cohort, prepare=lambda shuffled: None):
    aurocs = []
    for seed in range(10):
        shuffled = replace(cohort, labels=np.random.default_rng(seed).permutation(cohort.labels))
        prepare(shuffled)
        aurocs.append(
            evaluate([(shuffled, make_arms("elastic_net"))], Protocol(3, 1, seed=seed), jobs=1).scores()["auroc"].item()
        )
    print(f"Mean AUROC over ten shuffles: {np.mean(aurocs):.3f}")
    assert np.mean(aurocs) == pytest.approx(0.5, abs=0.05)


def test_shuffled_labels_score_at_chance(gse3143):
    assert_chance_on_shuffled_labels(gse3143)


def test_that_test_fails_when_selection_leaks(gse3143, monkeypatch):
    def leak(cohort):
        nodes = selection.select_nodes(cohort.features.to_numpy(), np.unique(cohort.labels, return_inverse=True)[1])
        monkeypatch.setattr(baselines, "select_nodes", lambda *_: nodes)

    with pytest.raises(AssertionError):
        assert_chance_on_shuffled_labels(gse3143, leak)


@pytest.mark.parametrize("name", ["elastic_net", "gcn"])
def test_one_test_sample_is_predicted_the_same_whatever_the_others_hold(name):
    cohort, _ = datasets.simulate_modules(samples=60)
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


def test_folds_are_stratified_and_test_everyone_once_a_repeat(gse3143):
    folds = make_folds(gse3143, Protocol(5, 2))
    for repeat in (folds[:5], folds[5:]):
        assert sorted(np.concatenate([fold.test for fold in repeat])) == list(range(158))
    assert {(gse3143.labels[fold.test] == "ER+").sum() for fold in folds} == {22}
    assert not np.array_equal(folds[0].test, folds[5].test)


def test_every_model_tries_as_many_settings_and_tuning_picks_the_better():
    assert {len({str(each) for each in candidates(arm, 18, 0)}) for arm in MODELS.values()} == {18}
    cohort, _ = datasets.simulate_modules(samples=80)
    cohort.features["gene0"] += 5 * (cohort.labels == "scattered")
    crippled = replace(MODELS["elastic_net"].but(C=1e-5, l1_ratio=1), space={"C": [1e-5, 1]})
    assert protocol.tune(crippled, cohort, make_folds(cohort, Protocol())[0], budget=2) == {"C": 1}


def test_grouping_stops_a_model_from_recognising_patients():
    rng, patient = np.random.default_rng(0), np.arange(240) // 4
    table = pd.DataFrame(rng.normal(size=(60, 200))[patient] + 0.3 * rng.normal(size=(240, 200))).add_prefix("g")
    table = table.assign(label=patient % 2, patient=patient)
    options = {"models": "elastic_net", "repeats": 1, "jobs": 1, "progress": False}
    assert compare(table.drop(columns="patient"), "label", **options).scores["auroc"].item() > 0.9
    assert compare(table, "label", group="patient", budget=2, **options).scores["auroc"].item() < 0.7


def test_a_class_too_small_for_the_folds():
    cohort, _ = datasets.simulate_modules(samples=6)
    with pytest.raises(InputError, match="'coordinated' has 3 sample.*Use 3 folds"):
        make_folds(cohort, Protocol())


def test_the_graph_helps_when_the_signal_needs_it():
    cohort, edges = datasets.simulate_modules(seed=1)
    result = compare(
        cohort.features.assign(y=cohort.labels), "y", models="gcn", graph=edges, folds=4, repeats=1, jobs=1
    )
    assert result.answer[0].startswith("The graph helped") and result.controls["difference"].min() > 0.3


def test_real_tumours_are_classified(omics):
    cohort = datasets.load_hub_cohort("tcga_er", "unused", "unused", omics)
    arms = make_arms("elastic_net,mlp,chebnet")
    assert evaluate([(cohort, arms)], Protocol(3, 1), jobs=1).scores()["macro_f1"].min() >= 0.85
