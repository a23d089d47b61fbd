"""`fit` keeps a model, and `predict` applies it to a cohort as another laboratory would save it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score, roc_auc_score
from torch_geometric.nn import TAGConv

from omni_nb import InputError
from omni_nb.ogbench import fit, predict

SHORT = {"folds": 2, "repeats": 1, "epochs": 2, "jobs": 1, "progress": False, "explain": False}
FORMATS = Path(__file__).parents[2] / "formats"


@pytest.fixture
def model(patients):
    genes, clinical = patients()
    return fit(genes, "status", samples=clinical, models="elastic_net", **SHORT)


def chances(result):
    return result.predictions.filter(like="p_").to_numpy()


def test_the_commands(patients, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, seed in ("first", 0), ("second", 1):
        genes, clinical = patients(seed=seed)
        (genes + 3 * seed).assign(status=clinical["status"]).to_csv(f"{name}.csv")
    cli(*"ogbench fit first.csv --label status --models elastic_net --folds 2 --jobs 1 --out model".split())
    cli(*"ogbench predict model second.csv --label status --out next".split())
    table, scores = (pd.read_csv(f"next/tables/{name}.csv") for name in ("predictions", "scores"))
    assert list(table) == ["sample", "predicted", "p_ill", "p_well", "label"]
    assert scores["macro_f1"].item() == pytest.approx(
        f1_score(table["label"], table["predicted"], average="macro"), abs=1e-5
    )
    assert scores["auroc"].item() == pytest.approx(roc_auc_score(table["label"] == "ill", table["p_ill"]), abs=1e-3)
    assert 0.7 < scores["low"].item() < scores["macro_f1"].item() < scores["high"].item()
    assert Path("next/figures/calibration.png").is_file() and "another scale" in Path("next/report.html").read_text()
    assert b"c0s1" not in Path("model/model.json").read_bytes() and "c1s1" not in Path("next/report.html").read_text()


@pytest.mark.parametrize(
    "saved",
    [
        lambda genes: genes.iloc[:, ::-1].assign(OTHER=1.5),
        lambda genes: genes.T.rename_axis("gene"),
        lambda genes: genes.rename(columns=str.lower),
        lambda genes: genes.T.reset_index(names="symbol").rename(index="probe{}_at".format),
        lambda genes: pd.concat([genes.T - 0.5, genes.T + 0.5]).reset_index(names="symbol").rename(index="p{}".format),
    ],
    ids=["order", "genes in rows", "lower case", "probes", "two probes a gene"],
)
def test_genes_are_matched_by_symbol(model, patients, saved, tmp_path):
    genes, _ = patients(seed=1)
    saved(genes).to_csv(tmp_path / "next.csv")
    result = predict(model, tmp_path / "next.csv")
    assert result.missing.empty and list(result.predictions["sample"]) == list(genes.index)
    np.testing.assert_allclose(chances(result), chances(predict(model, genes)), atol=1e-9)


def test_a_row_of_totals_is_no_sample(model, patients):
    genes, _ = patients(seed=1)
    result = predict(model, pd.concat([genes, genes.sum().to_frame("Total").T]))
    np.testing.assert_array_equal(chances(result), chances(predict(model, genes)))
    assert list(result.left_out["sample"]) == ["Total"]


def test_missing_genes_are_named_and_too_many_are_refused(model, patients):
    genes, _ = patients(seed=1)
    result = predict(model, genes.drop(columns="G1").assign(G2=np.nan))
    assert set(result.missing["feature"]) == {"G1", "G2"} and any("'G1'" in text for text in result.warnings)
    with pytest.raises(InputError, match="too few.*--shared-with"):
        predict(model, genes.iloc[:, :3])
    with pytest.raises(InputError, match="none of the training genes"):
        predict(model, genes.add_prefix("ENS"))


def test_shared_with_keeps_to_the_next_cohorts_genes(patients):
    (genes, clinical), (others, _) = patients(), patients(seed=1)
    model = fit(genes, "status", samples=clinical, models="svm", shared_with=others.iloc[:, 1:9], **SHORT)
    assert predict(model, others.iloc[:, 1:9]).missing.empty and "8 features" in model.answer[0]


def test_another_scale_is_standardised_unless_overruled(model, patients):
    genes, clinical = patients(seed=1)
    shifted = 1.5 * genes + np.linspace(1, 4, 30)
    auto, given = (
        predict(model, shifted, "status", samples=clinical, standardise=each) for each in ("auto", "training")
    )
    assert auto.scores["macro_f1"].item() > 0.8 and given.predictions["predicted"].nunique() == 1
    assert any("same class" in text for text in given.warnings)
    with pytest.raises(InputError, match="another scale.*5 sample"):
        predict(model, shifted[:5])
    with pytest.raises(InputError, match="another scale.*one outcome"):
        predict(model, shifted[:45].assign(status="ill"), "status")


@pytest.mark.parametrize("samples", [1, 3, 12, 200])
def test_a_cohort_of_one_class_on_the_same_scale_is_left_alone(model, patients, samples):
    for seed in range(1, 6):
        genes, _ = patients(samples, seed=seed, ill=1, effect=3)
        result = predict(model, genes)
        assert set(result.predictions["predicted"]) == {"ill"} and "another scale" not in " ".join(result.warnings)
        assert ("too few samples to rule out" in " ".join(result.warnings)) == (samples < 10)


def test_labels_change_no_prediction_and_lose_no_sample(model, patients):
    genes, clinical = patients(seed=1)
    labels = clinical["status"].str.upper().mask(np.arange(90) % 9 == 0)
    result = predict(model, genes.assign(Status=labels), "status")
    np.testing.assert_array_equal(chances(result), chances(predict(model, genes)))
    assert result.scores["samples"].item() == 80
    assert predict(model, genes.assign(status="ill"), "status").scores.empty
    with pytest.raises(InputError, match="'dead'.*training had 'ill', 'well'"):
        predict(model, genes.assign(status=labels.fillna("dead")), "status")
    with pytest.raises(InputError, match="scored with --label"):
        predict(model, genes, samples=clinical, time="os_months", event="os_event")


@pytest.mark.parametrize("outcome", [{"label": "dose"}, {"time": "os_months", "event": "os_event"}])
def test_numbers_and_survival_with_covariates(patients, outcome, tmp_path):
    (genes, clinical), (others, theirs) = patients(), patients(seed=1)
    fit(genes, samples=clinical, covariates="age,sex", models="elastic_net", **outcome, **SHORT).save(tmp_path / "m")
    result = predict(tmp_path / "m", others, samples=theirs.assign(sex="f"), **outcome)
    result.save(tmp_path / "next")
    assert result.scores.iloc[0, 2] > 0.65 and (tmp_path / "next/figures/calibration.png").is_file()
    with pytest.raises(InputError, match="'sex=female', but the training samples"):
        predict(tmp_path / "m", others, samples=theirs.assign(sex="female"))
    with pytest.raises(InputError, match="needs the covariates 'age', 'sex'"):
        predict(tmp_path / "m", others)
    with pytest.raises(InputError, match="'age' is about .*same units"):
        predict(tmp_path / "m", others, samples=theirs.assign(age=365 * theirs["age"]))
    empty = predict(tmp_path / "m", others, samples=theirs.assign(age=np.nan, sex=None))
    assert sum("90 sample(s) have no" in text for text in empty.warnings) == 2


def test_several_matrices_go_by_their_names(patients):
    (genes, clinical), (others, _) = patients(), patients(seed=1)
    noise, more_noise = (patients(seed=seed, effect=0)[0] for seed in (2, 3))
    both = {"mrna": genes, "methylation": noise.set_axis(genes.index)}
    model = fit(both, "status", samples=clinical, models="elastic_net", **SHORT)
    more_noise = more_noise.set_axis(others.index)
    by_name = predict(model, {"methylation": more_noise[::-1], "mrna": others})
    np.testing.assert_array_equal(chances(by_name), chances(predict(model, [others, more_noise])))
    with pytest.raises(InputError, match="needs as many"):
        predict(model, others)
    with pytest.raises(InputError, match="No sample has values in methylation"):
        predict(model, [others, more_noise * np.nan])
    with pytest.raises(InputError, match="none of the sample ids"):
        predict(model, [others, noise])


def test_each_matrix_has_a_scale_of_its_own(patients):
    (genes, clinical), (others, theirs) = patients(genes=80), patients(genes=80, seed=1)
    model = fit([genes.iloc[:, :12], genes.iloc[:, 12:]], "status", samples=clinical, models="elastic_net", **SHORT)
    result = predict(model, [others.iloc[:, :12] + 4, others.iloc[:, 12:]], "status", samples=theirs)
    assert result.scores["macro_f1"].item() > 0.8 and sum("another scale" in text for text in result.warnings) == 1


def test_rows_with_one_symbol_give_the_same_in_any_order(patients):
    genes, clinical = patients()
    rows = pd.concat([genes.T, genes.T[:5] ** 2 / 16, genes.T[5:7].set_axis(["", ""])]).rename_axis("gene")
    model = fit(rows, "status", samples=clinical, models="elastic_net", **SHORT)
    np.testing.assert_allclose(chances(predict(model, rows)), chances(predict(model, rows[::-1].assign(baseMean=1.5))))


def test_one_sample_of_counts_is_normalised_as_training_was(patients):
    genes, clinical = patients(genes=12)
    counts = (2**genes * np.random.default_rng(0).uniform(1, 9, (90, 1))).round()
    model = fit(counts, "status", samples=clinical, models="elastic_net", **SHORT)
    singly = [chances(predict(model, counts[row : row + 1], standardise="training")) for row in range(4)]
    np.testing.assert_allclose(np.vstack(singly), chances(predict(model, counts))[:4])


def test_the_first_model_stays_unless_another_is_clearly_better(patients):
    genes, clinical = patients()
    assert (
        fit(genes, "status", samples=clinical, models="mlp,elastic_net", **SHORT | {"epochs": 1}).name == "elastic_net"
    )
    easy, clinical = patients(effect=9)
    assert fit(easy, "status", samples=clinical, models="svm,elastic_net", **SHORT).name == "svm"


def test_a_saved_module_is_imported_only_when_it_is_named_again(patients, tmp_path):
    genes, clinical = patients()
    model = fit(genes, "status", samples=clinical, models=TAGConv, **SHORT)
    model.save(tmp_path / "m")
    with pytest.raises(InputError, match="--module torch_geometric.*:TAGConv"):
        predict(tmp_path / "m", genes)
    again = predict(tmp_path / "m", genes, module="torch_geometric.nn:TAGConv")
    np.testing.assert_array_equal(chances(again), chances(predict(model, genes)))
    with pytest.raises(InputError, match="do not fit"):
        predict(tmp_path / "m", genes, module="torch_geometric.nn:GCNConv")
    with pytest.raises(InputError, match="only as a pickle"):
        fit("absent.csv", "status", models=[RandomForestClassifier()])


@pytest.mark.parametrize("folder", sorted(FORMATS.glob("ogbench-1/*/")), ids=lambda folder: folder.name)
def test_stored_models_predict_as_they_did(folder):
    result = predict(folder, folder.parent / "cohort.csv")
    pd.testing.assert_frame_equal(
        result.predictions, pd.read_csv(folder / "expected.csv"), atol=1e-4, check_dtype=False
    )


@pytest.mark.parametrize(
    "damage, message",
    [
        (lambda about, weights: (about | {"format": 2}, weights), "format 2.*Upgrade"),
        (lambda about, weights: (about, weights[:-9]), "damaged.*cut short"),
        (lambda about, weights: (about | {"panel": None}, weights), "damaged"),
        (lambda about, weights: ({"format": 3}, weights), "another kind of model"),
    ],
)
def test_a_damaged_or_foreign_model(damage, message, tmp_path):
    folder = shutil.copytree(FORMATS / "ogbench-1/svm", tmp_path / "model")
    about, weights = damage(
        json.loads((folder / "model.json").read_text()), (folder / "model.safetensors").read_bytes()
    )
    (folder / "model.json").write_text(json.dumps(about))
    (folder / "model.safetensors").write_bytes(weights)
    with pytest.raises(InputError, match=message):
        predict(folder, FORMATS / "ogbench-1/cohort.csv")


def test_a_glioma_model_travels(omics):
    names = ["gravendeel", "freije", "phillips", "sun", "petalidis"]
    first, *others = studies = [pd.read_csv(omics / f"glioma_{name}.csv.gz", index_col=0) for name in names]
    shared = pd.concat(studies, join="inner").columns
    model = fit(first[shared], "grade", models="elastic_net", **SHORT)
    results = [predict(model, other, "grade") for other in others]
    assert len(shared) == 267 and all(result.predictions["predicted"].nunique() == 2 for result in results)
    assert np.mean([result.scores["macro_f1"].item() for result in results]) >= 0.60


def test_it_travels_too_when_half_its_genes_are_missing(omics):
    model = fit(omics / "glioma_gravendeel.csv.gz", "grade", models="elastic_net", **SHORT)
    for name in ("freije", "phillips", "sun", "petalidis"):
        result = predict(model, omics / f"glioma_{name}.csv.gz", "grade")
        assert len(result.missing) > 60 and result.predictions["predicted"].nunique() == 2
