"""A user's cohort, from files and from DataFrames."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier

from omni_nb import InputError
from omni_nb.ogbench import Comparison, GCNClassifier, compare, read_graph
from omni_nb.ogbench.api.compare import graph_answer
from omni_nb.ogbench.data.reader import read_cohort
from omni_nb.ogbench.method.arms import make_arms

FAST = {"folds": 3, "repeats": 1, "jobs": 1, "progress": False}


@pytest.fixture
def table():
    sick = np.arange(48) < 24
    genes = pd.DataFrame(
        np.random.default_rng(0).normal(size=(48, 12)).round(3), [f"s{n}" for n in range(48)]
    ).add_prefix("g")
    genes["g3"] += 4 * sick
    return genes.assign(status=np.where(sick, "sick", "well"))


def test_the_command(cli, table, tmp_path):
    table.assign(chip=["old", "new"] * 24).to_csv(tmp_path / "cohort.csv")
    done = cli(
        *"ogbench cohort.csv --label Status --batch chip --epochs 3 --folds 3 --ratio 8 --jobs 1 --out out".split()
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
    python = compare(table, "status", epochs=3, folds=3, ratio=8, jobs=1, progress=False)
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


def test_an_estimators_own_settings_win_and_are_not_tuned():
    arm = make_arms([GCNClassifier(ratio=2, width=4)], ratio=0.5, selector="variance")["GCNClassifier"]
    assert (arm.estimator.ratio, arm.estimator.selector) == (2, "variance") and "width" not in arm.space


@pytest.mark.parametrize(
    "findings, start",
    [
        ("better,better", "The graph helped"),
        ("worse,better", "The graph did not help"),
        ("inconclusive,better", "These samples cannot tell"),
    ],
)
def test_the_opening_answer(findings, start):
    assert graph_answer(pd.DataFrame({"model": "gcn", "finding": findings.split(",")}), 0.05).startswith(start)


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("numbered", [False, True])
def test_a_sheet_is_joined_by_id(table, tmp_path, transposed, numbered):
    table = table.set_axis(range(100, 148)) if numbered else table
    genes = table.drop(columns="status")
    (genes.T if transposed else genes).to_csv(tmp_path / "matrix.csv")
    table[["status"]].iloc[:0:-1].rename_axis("barcode").to_csv(tmp_path / "sheet.csv")
    cohort = read_cohort(tmp_path / "matrix.csv", "status", tmp_path / "sheet.csv")
    np.testing.assert_allclose(cohort.features, genes[1:])
    assert cohort.labels.tolist() == table["status"][1:].tolist() and cohort.left_out[0][0] == str(table.index[0])


def test_ids_in_another_case_and_names_in_the_last_column(table):
    matrix = table.drop(columns="status").T.rename(columns=str.upper)
    matrix.loc["Total"] = matrix.sum()
    cohort = read_cohort(matrix.assign(gene=matrix.index).reset_index(drop=True), "status", table[["status"]][::-1])
    assert cohort.labels.tolist() == table["status"].tolist() and cohort.features["g3"].tolist() == table["g3"].tolist()
    assert "'Total'" in cohort.notes[-1] and "Total" not in cohort.features


@pytest.mark.parametrize("header", ["", "Unnamed: 0", "Patient ID", "number"])
def test_row_numbers_are_not_features(table, header):
    table = table.reset_index(drop=True)
    table.insert(0, header, range(1, 49))
    assert read_cohort(table, "status", exclude=["g0"]).features.shape == (48, 11)


def test_a_copy_of_the_label_is_left_out_and_a_feature_called_x_is_kept(table):
    cohort = read_cohort(table.rename(columns={"g0": "X"}).assign(ill=1 * (table["status"] == "sick")), "status")
    assert "X" in cohort.features and "ill" not in cohort.features and "'ill'" in cohort.notes[-1]


def test_a_graph_without_edges_gives_no_verdict(table):
    result = compare(table, "status", models="gcn", density=0, epochs=2, margin=0.2, **FAST)
    assert set(result.controls["finding"]) == {"equivalent"} and "cannot tell" in result.answer[0]


def test_the_table_is_not_changed_and_gaps_in_labels_are_reported(table):
    table.loc[["s0", "s1"], "status"] = [None, " Sick"]
    before = table.copy()
    cohort = read_cohort(table, "status")
    assert cohort.describe()["classes"] == "sick (23), well (24)" and "1 sample(s) have no" in cohort.notes[0]
    pd.testing.assert_frame_equal(table, before)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"label": "g0"}, "two or more classes"),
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


@pytest.mark.parametrize("text", ["g0,g1\n", "from\tto\tscore\ng0\tg1\t0.9\n", ",a,b\n0,g0,g1\n", "g0 g1\ng0 other\n"])
def test_edge_lists(text, tmp_path):
    (tmp_path / "edges").write_text(text)
    assert read_graph(tmp_path / "edges", ["g0", "g1", "g2"]).to_numpy().tolist() == [["g0", "g1"]]
    with pytest.raises(InputError, match="No edge"):
        read_graph(tmp_path / "edges", ["g1", "g2"])


def test_real_probes_with_symbols_on_string(omics):
    files = {"samples": omics / "expo_breast_samples.csv.gz", "graph": "string", "data_dir": omics}
    result = compare(omics / "expo_breast_expression.tsv.gz", "er", models="elastic_net,gcn", epochs=1, **files, **FAST)
    assert "ESR1" in result.selection["symbol"][:5].tolist() and result.scores["macro_f1"].max() > 0.8
    assert result._evaluation.graph_statistics().set_index("model")["edges"]["gcn"] > 50


def test_a_real_cohort_with_repeated_symbols_and_a_rare_class(omics):
    files = [omics / f"lapointe_prostate_{part}.csv.gz" for part in ("expression", "samples")]
    cohort = read_cohort(files[0], "status", files[1], batch="ChipType")
    assert cohort.features.shape == (112, 2000) and cohort.describe()["classes"] == "L (9), N (41), T (62)"
