"""A comparison with covariates, other outcomes, held-out studies, several matrices, and a user's own module."""

import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from omni_nb import InputError
from omni_nb.ogbench import compare

SHORT = {"folds": 3, "repeats": 1, "epochs": 2, "jobs": 1, "progress": False, "controls": False}
LINEAR = SHORT | {"models": "elastic_net"}
SURVIVAL = {"time": "os_months", "event": "os_event"}


def score(result, model="elastic_net"):
    return result.scores.set_index("model").iloc[:, 0][model]


@pytest.mark.parametrize(
    "outcome", [{"label": "status"}, {"label": "dose"}, SURVIVAL], ids=["classes", "number", "survival"]
)
def test_the_planted_genes_come_first(patients, outcome, tmp_path):
    genes, clinical = patients(samples=180, genes=120)
    settings = SHORT | {"epochs": 12, "max_nodes": 30, "folds": 5}
    result = compare(genes, samples=clinical, models="elastic_net,xgboost,mlp,sage", **outcome, **settings)
    for model, table in result.genes.groupby("model"):
        assert set(table["feature"][:3]) == {"G0", "G1", "G2"}, model
        assert set(table["feature"][table["stable"]]) <= {"G0", "G1", "G2"}, model
    assert result.genes.query("model == 'elastic_net'")["stable"].sum() == 3
    result.save(tmp_path / "out")
    assert {"genes.png", "subnetwork.png"} <= {path.name for path in (tmp_path / "out/figures").iterdir()}


def test_with_shuffled_labels_no_gene_is_stable(gse3143):
    agreeing = 0
    for seed in range(12):
        shuffled = gse3143.features.iloc[:, :600].assign(ER=np.random.default_rng(seed).permutation(gse3143.labels))
        genes = compare(shuffled, "ER", **SHORT | {"models": "svm", "folds": 5, "max_nodes": 30}).genes
        assert not genes["stable"].any()
        agreeing += (genes["share_of_folds"] >= 0.8).sum()
    assert agreeing > 12  # so agreement between the folds would not have been enough


def test_whether_the_omics_add_to_the_covariates(patients):
    genes, clinical = patients(samples=200)
    useful = compare(genes, "dose", samples=clinical, covariates="Age, sex", **LINEAR)
    assert useful.added_value["finding"].item() == "better" and score(useful) > score(useful, "covariates") > 0.2
    assert not useful.selection["feature"].str.contains("age").any()
    noise = patients(samples=200, seed=1, effect=0)[0].set_axis(genes.index)
    by_age = clinical.assign(dose=clinical["age"] + clinical["dose"] / 10)
    useless = compare(noise, "dose", samples=by_age, covariates=["age"], **SHORT | {"models": "svm,gcn", "epochs": 8})
    assert "The omics add less than" in " ".join(useless.answer) and useless.scores["r2"].min() > 0.85


def test_a_number_is_told_from_codes_for_classes(patients):
    genes, clinical = patients(samples=120)
    assert "macro_f1" in compare(genes.assign(kind=np.arange(120) % 12), "kind", **LINEAR).scores
    assert "r2" in compare(genes.assign(kind=np.arange(120) % 12), "kind", task="number", **LINEAR).scores
    result = compare(genes.assign(dose=clinical["dose"]), "dose", **SHORT, models={"own": Ridge(), "svm": "svm"})
    assert score(result, "own") > 0.2 and "--task classes" in " ".join(result.warnings)


@pytest.mark.parametrize(
    "words", [("alive", "Dead"), ("0:LIVING", "1:DECEASED"), (False, True), ("no", "Yes"), (0.0, 1.0)]
)
def test_events_as_people_write_them(patients, words):
    genes, clinical = patients()
    written = clinical.assign(os_event=np.array(words, dtype=object)[clinical["os_event"]])
    first, second = (compare(genes, samples=sheet, **SURVIVAL, **LINEAR) for sheet in (clinical, written))
    assert score(first) == score(second) > 0.6


def test_an_outcome_under_another_name_is_no_feature(patients):
    genes, clinical = patients(effect=0)
    noise = patients(seed=1, effect=0)[0].set_axis(genes.index)
    copies = {
        "followed": clinical["os_months"] * 30,
        "gone": clinical["os_event"],
        "death_1y": clinical["os_months"] < 12,
    }
    table = noise.join(clinical[list(SURVIVAL.values())]).assign(**copies)
    result = compare(table, **SURVIVAL, **LINEAR)
    assert not set(copies) & set(result.selection["feature"]) and score(result) < 0.6


@pytest.mark.parametrize(
    "change, options, message",
    [
        ({"os_event": lambda sheet: sheet["os_event"] + 1}, SURVIVAL, "values '2'.*1 for the event"),
        ({"censored": lambda sheet: sheet["os_event"]}, SURVIVAL | {"event": "censored"}, "may or may not"),
        ({"os_months": lambda sheet: -sheet["os_months"]}, SURVIVAL, "below 0"),
        ({"os_months": lambda sheet: [">60", *sheet["os_months"][1:]]}, SURVIVAL, "'>60' for the sample 'c0s0'"),
        ({"os_event": 0}, SURVIVAL, "has an event before"),
        ({}, {"time": "os_months"}, "both --time and --event"),
        ({}, {}, "--label or, for survival"),
        ({}, SURVIVAL | {"models": "svm"}, "no form for survival"),
        ({}, {"label": "dose", "covariates": "dose"}, "different column"),
        ({"age": lambda sheet: [-999, *sheet["age"][1:]]}, {"label": "dose", "covariates": "age"}, "code for a gap"),
        ({}, {"label": "status", "study": "status"}, "study alone tells"),
        ({"site": "one"}, {"label": "status", "study": "site"}, "2 to 50 studies"),
        ({}, {"label": "status", "models": "absent_module:Net"}, "Cannot import 'absent_module'"),
        ({}, {"label": "status", "models": "torch.nn:Linear"}, "Linear failed: TypeError"),
    ],
)
def test_refusals(patients, change, options, message):
    genes, clinical = patients()
    with pytest.raises(InputError, match=message):
        compare(genes, samples=clinical.assign(**change), **LINEAR | options)


@pytest.fixture
def studies(patients):
    tables = {}
    for seed, name in enumerate("abc"):
        genes, clinical = patients(samples=60, seed=seed)
        tables[name] = (genes + 4 * np.random.default_rng(seed).normal(size=30)).assign(status=clinical["status"])
    return tables


def test_each_study_is_held_out_in_turn(studies, tmp_path):
    studies["c"] = studies["c"].drop(columns="G9")
    table = pd.concat([each.assign(origin=name) for name, each in studies.items()])
    result = compare(table, "status", study="origin", **SHORT | {"models": "elastic_net,gcn", "controls": True})
    linear = result.studies.query("model == 'elastic_net'")
    assert list(linear["study"]) == list("abc") and linear["macro_f1"].min() > 0.8 and len(result.controls) == 2
    assert (result.predictions["sample"].str[1].astype(int) == result.predictions["study"].map("abc".index)).all()
    assert "G9" not in set(result.selection["feature"])
    assert score(compare(table, "status", study="origin", standardise="training", **LINEAR)) < 0.7
    result.save(tmp_path / "out")
    assert (tmp_path / "out/tables/studies.csv").is_file()


def test_a_study_of_one_class_is_no_reference_and_is_never_standardised(patients):
    tables = []
    for seed, (name, ill) in enumerate({"a": 0.5, "b": 0.5, "tumours": 1}.items()):
        genes, clinical = patients(samples=60, seed=seed, ill=ill, effect=3)
        tables.append(genes.assign(status=clinical["status"], origin=name))
    tables[1].iloc[:, :30] += 4
    result = compare(pd.concat(tables), "status", study="origin", **LINEAR)
    assert [text.split("'")[1] for text in result.warnings if "another scale" in text] == ["b"] and score(result) > 0.9
    tables[2].iloc[:, :30] -= 4
    with pytest.raises(InputError, match="'tumours' is on another scale.*one outcome"):
        compare(pd.concat(tables), "status", study="origin", **LINEAR)


def test_a_test_cohorts_labels_take_no_part_and_its_copies_are_not_trained_on(studies):
    flipped = studies["b"].assign(status=studies["b"]["status"].to_numpy()[::-1])
    honest, tampered = (compare(studies["a"], "status", test=test, **LINEAR) for test in (studies["b"], flipped))
    np.testing.assert_array_equal(honest.predictions["p_ill"], tampered.predictions["p_ill"])
    assert score(honest) > 0.8 > 0.2 > score(tampered)
    overlapping = compare(studies["a"], "status", test=studies["a"][::3].rename(index="x{}".format), **LINEAR)
    assert overlapping._run.evaluation.folds["train_size"].item() == 40
    with pytest.raises(InputError, match="0 training samples"):
        compare(studies["a"], "status", test=studies["a"], **LINEAR)


def test_several_matrices_are_joined_by_id(patients, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    genes, clinical = patients()
    noise = patients(seed=1, effect=0)[0].set_axis(genes.index)
    noise.assign(status=clinical["status"]).to_csv("mrna.csv")
    genes[:4:-1].T.to_csv("protein.tsv", sep="\t")
    cli(*"ogbench mrna.csv protein.tsv --label status --models elastic_net --jobs 1 --curve --out out".split())
    assert set(pd.read_csv("out/tables/genes.csv")["feature"][:3]) == {"protein:G0", "protein:G1", "protein:G2"}
    assert list(pd.read_csv("out/tables/left_out.csv")["sample"]) == list(genes.index[:5])
    sizes = pd.read_csv("out/tables/sample_sizes.csv")
    assert list(sizes["samples"]) == [17, 34, 51, 68] and sizes["macro_f1"].iloc[-1] > sizes["macro_f1"].iloc[0]
    without_ids = [noise.assign(status=clinical["status"]).reset_index(drop=True), genes.reset_index(drop=True)]
    with pytest.raises(InputError, match="never joined by position"):
        compare(without_ids, "status", **LINEAR)


OWN_MODULES = """
from torch import nn
from torch_geometric.nn import GCNConv, global_mean_pool

class Pooling(nn.Module):
    def __init__(self, in_channels):
        super().__init__()
        self.conv = GCNConv(in_channels, 5, cached=True)

    def forward(self, x, edge_index, batch):
        return global_mean_pool(self.conv(x, edge_index).relu(), batch)

class OnData(Pooling):
    def forward(self, data):
        return self.conv(data.x.detach(), data.edge_index)

class Mixing(Pooling):
    def forward(self, x, edge_index):
        return x - x.mean(0)
"""


def test_your_own_module_gets_the_graph_the_budget_and_the_controls(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "my_networks.py").write_text(OWN_MODULES)
    models = "my_networks:Pooling, my_networks.py:OnData, torch_geometric.nn:GraphSAGE"
    result = compare(table, "status", models=models, budget=2, **SHORT | {"controls": True, "folds": 2, "epochs": 1})
    graphs = result._run.evaluation.graph_statistics().set_index("model")
    for name in ("Pooling", "OnData", "GraphSAGE"):
        assert graphs["edges"][name] == graphs["edges"][f"{name}_rewired"] > graphs["edges"][f"{name}_empty"] == 0
    assert len(result.controls) == 6 and "unequal" not in " ".join(result.warnings)
    with pytest.raises(InputError, match="depends on the others in the batch"):
        compare(table, "status", models="my_networks:Mixing", **SHORT)


@pytest.mark.long
def test_on_colon_survival_the_mlp_is_near_penalised_cox(omics):
    result = compare(omics / "colon_gse17538.csv.gz", **SURVIVAL, models="elastic_net,mlp", jobs=1, progress=False)
    print(result.differences[["difference", "low", "high"]], result.scores)
    assert score(result) > 0.6 and abs(result.differences["difference"].item()) < 0.03
