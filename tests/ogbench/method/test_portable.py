import numpy as np
import pytest

from omni_nb.ogbench.method.arms import MODELS
from omni_nb.ogbench.method.portable import PortableModel

CASES = [(name, "three classes") for name in MODELS]
for outcome in ("two classes", "number", "survival"):
    CASES += [
        (name, outcome) for name in ("elastic_net", "svm", "xgboost", "gcn") if (name, outcome) != ("svm", "survival")
    ]


@pytest.mark.parametrize("name, outcome", CASES)
def test_the_arrays_predict_what_the_estimator_does(name, outcome, patients):
    genes, clinical = patients(samples=48, genes=12)
    table = genes.assign(age=clinical["age"]).mask(np.eye(48, 13, dtype=bool))
    task, y = {
        "two classes": ("classes", clinical["status"]),
        "three classes": ("classes", clinical["status"].mask(np.arange(48) % 3 == 0, "other")),
        "number": ("number", clinical["dose"]),
        "survival": ("survival", clinical[["os_event", "os_months"]].set_axis(["event", "time"], axis=1)),
    }[outcome]
    model = MODELS[name].but(task=task, covariates=["age"], epochs=1, max_nodes=8).estimator.fit(table, y)
    portable = PortableModel.of(name, model, table)
    expected = model.predict_proba(table) if task == "classes" else model.predict(table)[:, None]
    np.testing.assert_allclose(portable.outputs(table[portable.columns].to_numpy()), expected, atol=1e-5)
    assert portable.columns[8:] == ["age"] and expected.std(0).min() > 0
