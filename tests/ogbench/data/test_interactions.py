import gzip
from dataclasses import replace

import pytest

from omni_nb import InputError
from omni_nb.ogbench import read_graph
from omni_nb.ogbench.data import datasets, interactions


@pytest.mark.parametrize("text", ["g0,g1\n", "from\tto\tscore\ng0\tg1\t0.9\n", ",a,b\n0,g0,g1\n", "g0 g1\ng0 other\n"])
def test_edge_lists(text, tmp_path):
    (tmp_path / "edges").write_text(text)
    assert read_graph(tmp_path / "edges", ["g0", "g1", "g2"]).to_numpy().tolist() == [["g0", "g1"]]
    with pytest.raises(InputError, match="No edge"):
        read_graph(tmp_path / "edges", ["g1", "g2"])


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
