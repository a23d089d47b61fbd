"""A user's cohort, through `compare` and its command."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier

from omni_nb import InputError
from omni_nb.ogbench import Comparison, GCNClassifier, compare
from omni_nb.ogbench.data.simulation import simulate_modules

FAST = {"folds": 3, "repeats": 1, "jobs": 1, "progress": False}


def test_the_command(cli, table, tmp_path):
    table.assign(chip=["old", "new"] * 24).to_csv(tmp_path / "cohort.csv")
    done = cli(
        *"ogbench cohort.csv --label Status --batch chip --epochs 1 --folds 2 --ratio 8 --jobs 1 --out out".split()
    )
    assert "will take about" in done.stderr and "graph" in done.stdout.splitlines()[0]
    scores, predictions, selection = (
        pd.read_csv(tmp_path / f"out/tables/{name}.csv") for name in ("scores", "predictions", "selection")
    )
    assert list(scores)[:4] == ["model", "macro_f1", "low", "high"]
    assert set(scores["model"]) == {"elastic_net", "mlp", "gcn", "gcn_empty", "gcn_rewired"}
    assert predictions.groupby(["model", "sample"]).size().eq(2).all()
    assert (predictions["label"] == table["status"][predictions["sample"]].to_numpy()).all()
    assert selection.iloc[0].tolist() == ["g3", 1, 1]
    python = compare(table, "status", epochs=1, folds=2, ratio=8, jobs=1, progress=False)
    np.testing.assert_allclose(python.scores["macro_f1"], scores["macro_f1"], atol=1e-5)


def test_bad_input_exits_with_2(cli, table, tmp_path):
    table.to_csv(tmp_path / "cohort.csv")
    assert "Did you mean 'status'" in cli(*"ogbench cohort.csv --label statis --out out".split(), code=2).stderr
    assert not (tmp_path / "out").exists()


def test_own_estimators_join_the_comparison(table, tmp_path):
    models = {"knn": KNeighborsClassifier(), "ridge": RidgeClassifier(), "linear": "elastic_net"}
    result = compare(
        table, "status", models=models, grids={"knn": {"n_neighbors": [3, 5]}}, budget=2, max_nodes=2, **FAST
    )
    assert isinstance(result, Comparison) and result.scores["auroc"].min() > 0.9
    assert result.differences["versus"].tolist() == ["knn", "knn"] and "not tested" in result.answer[0]
    assert any("unequal: ridge had" in warning for warning in result.warnings) and "<table" in result._repr_html_()
    result.save(tmp_path / "out")
    assert "n_neighbors=" in (tmp_path / "out/tables/folds.csv").read_text()


def test_a_graph_without_edges_gives_no_verdict(table):
    result = compare(table, "status", models="gcn", density=0, epochs=2, margin=0.2, **FAST)
    assert set(result.controls["finding"]) == {"equivalent"} and "cannot tell" in result.answer[0]
    edited = result.controls
    edited["finding"] = "better"
    assert "cannot tell" in result.answer[0]  # a user's edits stay in their own table


@pytest.mark.parametrize(
    "options, message",
    [
        ({"label": "g0", "task": "classes"}, "two or more classes"),
        ({"models": "gcnn"}, "Did you mean 'gcn'"),
        ({"models": ["gcn", "gcn"]}, "name of its own"),
        ({"models": [RidgeClassifier]}, "instance"),
        ({"models": [GCNClassifier(patience=2)]}, "test fold"),
        ({"graph": "missing.csv"}, "existing file"),
        ({"graph": pd.DataFrame([("TP53", "MDM2")])}, "same kind of name"),
        ({"samples": pd.DataFrame({"status": ["a", "b"] * 24})}, "never matched by position"),
        ({"label": pd.Series([0, 1] * 24)}, "names of columns"),
        ({"models": LinearRegression()}, "classifier"),
        ({"grids": {"gcn": {"width": [4, 8]}}}, "budget above 1"),
        ({"folds": 1}, "at least 2"),
        ({"margin": 5}, "between 0 and 1"),
    ],
)
def test_refusals(table, options, message):
    with pytest.raises(InputError, match=message):
        compare(table, **{"label": "status"} | FAST | options)


@pytest.mark.long
def test_real_probes_with_symbols_on_string(omics):
    files = {"samples": omics / "expo_breast_samples.csv.gz", "graph": "string", "data_dir": omics}
    result = compare(omics / "expo_breast_expression.tsv.gz", "er", models="elastic_net,gcn", epochs=1, **files, **FAST)
    assert "ESR1" in result.selection["symbol"][:5].tolist() and result.scores["macro_f1"].max() > 0.8
    assert result._run.evaluation.graph_statistics().set_index("model")["edges"]["gcn"] > 50


def test_grouping_stops_a_model_from_recognising_patients():
    rng, patient = np.random.default_rng(0), np.arange(240) // 4
    table = pd.DataFrame(rng.normal(size=(60, 200))[patient] + 0.3 * rng.normal(size=(240, 200))).add_prefix("g")
    table = table.assign(label=patient % 2, patient=patient)
    options = {"models": "elastic_net", "repeats": 1, "jobs": 1, "progress": False}
    assert compare(table.drop(columns="patient"), "label", **options).scores["auroc"].item() > 0.9
    assert compare(table, "label", group="patient", budget=2, **options).scores["auroc"].item() < 0.7


@pytest.mark.long
def test_the_graph_helps_when_the_signal_needs_it():
    cohort, edges = simulate_modules(seed=1)
    result = compare(
        cohort.features.assign(y=cohort.labels), "y", models="gcn", graph=edges, folds=4, repeats=1, jobs=1
    )
    assert result.answer[0].startswith("The graph helped") and result.controls["difference"].min() > 0.3
