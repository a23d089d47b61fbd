"""The study's data sets, the authors' leaderboard, and the `paper` profile."""

import gzip
import pickle
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.core.report.report_json import read_json
from omni_nb.ogbench import read_graph
from omni_nb.ogbench.data import datasets, interactions
from omni_nb.ogbench.experiments import authors_grid as authors
from omni_nb.ogbench.experiments import leaderboard

# Test macro-F1 in thousandths on motrpac, parkinsons, addneuromed and brca: the best cell, then the mean of all.
THEIR_TABLE = {
    "elastic_net": [454, 772, 487, 837, 477, 730, 498, 813],
    "svm": [477, 724, 507, 811, 439, 682, 452, 662],
    "mlp": [495, 747, 511, 840, 502, 713, 491, 772],
    "gcn": [538, 654, 514, 778, 519, 615, 420, 604],
    "sage": [576, 750, 502, 778, 514, 637, 434, 642],
    "gin": [548, 748, 419, 780, 518, 605, 393, 540],
    "chebnet": [566, 710, 493, 808, 514, 632, 439, 649],
    "gatv2": [514, 646, 452, 785, 520, 617, 430, 624],
    "mla_gnn": [507, 559, 458, 837, 519, 642, 438, 597],
    "sagn": [528, 722, 501, 800, 530, 636, 459, 622],
    "gps": [475, 653, 506, 824, 512, 641, 454, 664],
}


@pytest.mark.parametrize(
    "name, genes, classes",
    [
        ("gse3143", 8659, [110, 48]),
        ("gse1992", 15528, [72, 50]),
        ("gse4335", 12793, [82, 31]),
        ("chop", 3833, [126, 225]),
        ("DBCD", 4919, [48, 232]),
        ("DLBCL", 7399, [112, 115]),
    ],
)
def test_survset_cohorts(name, genes, classes):
    cohort = datasets.load_survset(name)
    assert cohort.features.shape == (sum(classes), genes)
    assert np.unique(cohort.labels, return_counts=True)[1].tolist() == classes


def test_an_altered_pickle_is_never_opened(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "opened").touch, ()

    (tmp_path / "p").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(InputError, match="not opened"):
        datasets.checked_pickle(tmp_path / "p", datasets.SURVSET["gse3143"].sha256)
    assert not (tmp_path / "opened").exists()


def test_the_hub_loader_downloads_the_pinned_revision(server, monkeypatch):
    parts = {
        "data": pd.DataFrame({"7": [1, np.nan], "8": [3.0, 4], "target": [0, 1]}),
        "targets": pd.DataFrame({"target": [0, 1]}),
        "map": pd.DataFrame({"node_id": ["7", "8"], "string_id": ["A|B", None]}),
    }
    server.files = {
        f"/datasets/lab/set/resolve/{'a' * 40}/k_{name}.parquet": part.to_parquet() for name, part in parts.items()
    }
    monkeypatch.setattr(
        datasets, "hf_hub_download", partial(datasets.hf_hub_download, endpoint=server.url, token=False)
    )
    cohort = datasets.load_hub_cohort("k", "lab/set", "a" * 40)
    assert list(cohort.features) == ["7", "8"] and cohort.labels.tolist() == [0, 1] and cohort.identifiers["7"] == "A|B"
    with pytest.raises(InputError, match="other_data.parquet.*--data-dir"):
        datasets.load_hub_cohort("other", "lab/set", "a" * 40)


def test_string_version_12(server, monkeypatch):
    links = "protein1 protein2 combined_score\n9606.P1 9606.P2 400\n9606.P1 9606.P3 399\n9606.P3 9606.P4 900\n"
    aliases = [
        "#string_protein_id alias source",
        "9606.P4 A synonym",
        "9606.P1 A Ensembl_HGNC_symbol",
        "9606.P2 NA x",
        "9606.P3 77 x",
        "9606.P4 D x",
    ]
    for name, text in {"STRING_LINKS": links, "STRING_ALIASES": "\n".join(aliases).replace(" ", "\t")}.items():
        server.files[f"/{name}"] = gzip.compress(text.encode())
        monkeypatch.setattr(interactions, name, [replace(getattr(interactions, name)[0], url=f"{server.url}/{name}")])
    edges = read_graph("string", {"a": "A", "b": "NA", "c": "77", "d": "unknown|D", "e": None})
    assert edges.to_numpy().tolist() == [["a", "b"], ["c", "d"]]


def test_string_on_real_cohorts(omics):
    string = interactions.load_string(omics)
    assert len(string.among(datasets.load_hub_cohort("tcga_er", "unused", "unused", omics).identifiers)) == 39_568
    assert len(string.among(datasets.load_survset("gse3143").identifiers)) == 115_190


def test_the_authors_leaderboard(omics):
    cells, _ = leaderboard.load_leaderboard(omics)
    table = leaderboard.winners(cells).pivot(index="model", columns="cohort", values=["test", "mean_test"])
    table = table.reindex(columns=["motrpac", "parkinsons", "addneuromed", "brca"], level=1).loc[list(THEIR_TABLE)]
    np.testing.assert_allclose(1000 * table.to_numpy(float), list(THEIR_TABLE.values()), atol=0.501)
    pairs = leaderboard.matched_pairs(cells)
    assert len(pairs) == 1024 and round(pairs["wins"].mean(), 2) == 0.33
    assert leaderboard.headline_values(cells) == pytest.approx(leaderboard.PUBLISHED, abs=5e-5)


def test_the_authors_grid_and_split():
    runs = authors.plan(datasets.simulate_modules()[0], {"wgcna": "wgcna", "string": pd.DataFrame()})
    settings = pd.Series([run.cell["model"] for run in runs if run.seed == 42]).value_counts()
    assert (4 * settings["gcn"], 4 * settings["gps"], settings["elastic_net"] / 16) == (2048, 4096, 20)
    assert [len(part) for part in authors.authors_split(535)] == [374, 80, 81]
    assert sorted(np.concatenate(authors.authors_split(640))) == list(range(640))


def test_the_paper_profile_on_a_cohort_in_the_authors_layout(cli, omics, tmp_path):
    small = "cohorts=tcga_er folds=2 repeats=1 budget=1 epochs=1 max_nodes=16 controlled=gcn ratios=2 device=cpu"
    grid = "grid_models=elastic_net,mlp,gcn grid_ratios=8 grid_selectors=correlation grid_settings=1"
    options = [word for pair in f"{small} {grid}".split() for word in ("-p", *pair.split("="))]
    done = cli(
        "reproduce", "ogbench", "--profile", "paper", "--data-dir", omics, "--jobs", 1, *options, HF_HUB_OFFLINE="1"
    )
    assert done.stderr.index("Estimated cost") < done.stderr.index("12 models")
    report = tmp_path / "reports/paper/ogbench"
    assert len(pd.read_csv(report / "tables/grid_cells.csv")) == 1 + 2 + 4
    assert read_json(report / "results.json")["metrics"]["grid.test.tcga_er.elastic_net"] > 0.8
    assert read_json(report / "manifest.json")["inputs"]["STRING"]["variant"] == "string_v11.5_human_700.tsv.gz"
