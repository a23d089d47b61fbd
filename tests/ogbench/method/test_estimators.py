"""The twelve models, as scikit-learn classifiers."""

import pickle

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import clone
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from omni_nb import InputError, RunError
from omni_nb.ogbench import ElasticNetClassifier, GATv2Classifier, GCNClassifier, GPSClassifier, MLPClassifier
from omni_nb.ogbench.method.arms import GNNS, MODELS


@pytest.fixture(scope="module")
def data():
    """Three named classes, each marked by four genes, with gaps."""
    rng, codes = np.random.default_rng(0), np.arange(96) % 3
    values = rng.normal(size=(96, 40))
    values[:, :12] += 3 * (codes[:, None] == np.arange(12) // 4)
    values[rng.random(values.shape) < 0.02] = np.nan
    return pd.DataFrame(values).add_prefix("g"), np.array(["basal", "her2", "luminal"])[codes]


@pytest.mark.long
@pytest.mark.parametrize("name", MODELS)
def test_every_model_learns_in_cross_val_score(name, data):
    model = MODELS[name].but(max_nodes=12, epochs=40, learning_rate=0.02, device="cpu").estimator
    assert model.get_params()["device"] == "cpu"
    assert cross_val_score(model, *data, cv=2, scoring="roc_auc_ovr").mean() > 0.85


@pytest.mark.parametrize("name", GNNS)
@pytest.mark.parametrize("readout", ["flatten", "mean"])
def test_a_graph_network_is_seeded_uses_its_graph_and_treats_samples_apart(name, readout, data):
    arm, state = MODELS[name].but(max_nodes=16, epochs=2, readout=readout, density=0.3), torch.get_rng_state()
    model = clone(arm.estimator).fit(*data)
    first = model.predict_proba(data[0])
    assert torch.get_rng_state().equal(state)
    np.testing.assert_array_equal(first, clone(model).fit(*data).predict_proba(data[0]))
    np.testing.assert_array_equal(first, pickle.loads(pickle.dumps(model)).predict_proba(data[0]))
    np.testing.assert_allclose(first[5:6], model.predict_proba(data[0][5:6]), atol=1e-5)
    for change in {"random_state": 1}, {"control": "empty"}, {"control": "rewired"}:
        assert not np.array_equal(first, arm.but(**change).estimator.fit(*data).predict_proba(data[0]))


@pytest.mark.parametrize("model", [ElasticNetClassifier(), GCNClassifier(epochs=1)], ids=repr)
def test_scikit_learns_own_checks(model):
    results = check_estimator(model, on_fail=None, on_skip=None)
    untrained = {"check_classifiers_train", "check_classifiers_classes"} if hasattr(model, "epochs") else set()
    assert {each["check_name"]: each["exception"] for each in results if each["status"] == "failed"}.keys() <= untrained


def test_watching_a_validation_set_changes_nothing(data):
    plain, watching = GCNClassifier(epochs=4).fit(*data), GCNClassifier(epochs=4).fit(*data, validation=data)
    np.testing.assert_array_equal(plain.predict_proba(data[0]), watching.predict_proba(data[0]))
    assert watching.history_["held_out_f1"].iloc[-1] == pytest.approx(
        f1_score(data[1], plain.predict(data[0]), average="macro")
    )


def test_patience_stops_and_keeps_the_best_epoch(data):
    misleading = data[0], np.roll(data[1], 1)
    model = MLPClassifier(epochs=100, patience=6, warmup=0).fit(*data, validation=misleading)
    curve = model.history_["held_out_f1"]
    assert len(curve) == curve.idxmax() + 7 and curve.iloc[-1] < curve.max()
    assert f1_score(misleading[1], model.predict(data[0]), average="macro") == pytest.approx(curve.max())


def test_named_edges_join_the_right_nodes(data):
    edges = pd.DataFrame([("g0", "g5"), ("g5", "g0"), ("g1", "absent")])
    model = GPSClassifier(graph=edges, encoding="lappe", epochs=1).fit(*data)
    assert sorted(model.selected_features_[model.graph_.edges].ravel()) == ["g0", "g5"]


@pytest.mark.parametrize(
    "model, message",
    [
        (GCNClassifier(device="abacus"), "Device 'abacus'"),
        (GCNClassifier(readout="max"), "flatten, mean"),
        (GCNClassifier(control="none"), "empty, rewired"),
        (GCNClassifier(graph="string"), "read_graph"),
        (GCNClassifier(graph=pd.DataFrame([("x", "y")])), "No edge"),
        (GCNClassifier(epochs=0), "epochs"),
        (GCNClassifier(patience=3), "validation"),
        (GATv2Classifier(heads=3), "multiple of 3"),
    ],
)
def test_bad_settings(model, message, data):
    with pytest.raises(InputError, match=message):
        model.fit(*data)


def test_divergence_is_an_error(data):
    with pytest.raises(RunError, match="diverged"):
        GCNClassifier(learning_rate=1e30, epochs=3).fit(*data)


def test_a_frame_of_floats_is_checked_like_any_other(data):
    genes, labels = data
    model = ElasticNetClassifier(max_nodes=12).fit(genes, labels)
    np.testing.assert_allclose(model.predict_proba(genes), model.predict_proba(genes.astype(object)))
    with pytest.raises(ValueError, match="same order"):
        model.predict(genes.iloc[:, ::-1])
    with pytest.raises(ValueError, match="infinity"):
        model.predict(genes.assign(g0=np.inf))
