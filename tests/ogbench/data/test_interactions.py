import gzip
import hashlib
from dataclasses import replace

import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.core.io.records import other_data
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
        served = {"url": f"{server.url}/{name}", "sha256": hashlib.sha256(server.files[f"/{name}"]).hexdigest()}
        monkeypatch.setattr(interactions, name, [replace(getattr(interactions, name)[0], **served)])
    edges = read_graph("string", {"a": "A", "b": "NA", "c": "77", "d": "unknown|D", "e": None})
    assert edges.to_numpy().tolist() == [["a", "b"], ["c", "d"]]


def test_the_r_file_of_string_loads_as_its_table_does(server, monkeypatch, tmp_path):
    import rdata

    links = pd.DataFrame({"protein1": ["ESR1", "NA"], "protein2": ["GATA3", "TP53"], "combined_score": [999, 701]})
    variants = interactions.STRING_SYMBOLS
    rdata.write_rda(
        tmp_path / "served",
        {"STRING_adj_df": links.astype({"protein1": "category", "protein2": "category"}).set_axis([5, 9])},
    )
    links.to_csv(tmp_path / variants[1].name, sep="\t", index=False)
    contents = [(tmp_path / name).read_bytes() for name in ("served", variants[1].name)]
    server.files["/" + variants[0].url.removeprefix("https://")] = contents[0]
    known = [
        replace(each, sha256=hashlib.sha256(content).hexdigest())
        for each, content in zip(variants, contents, strict=True)
    ]
    monkeypatch.setattr(interactions, "STRING_SYMBOLS", known)
    monkeypatch.setenv("OMNI_NB_MIRROR", server.url)
    downloaded, local = (interactions.load_string(folder, "11.5") for folder in (None, tmp_path))
    assert downloaded.pairs.to_numpy().tolist() == [["ESR1", "GATA3"], ["NA", "TP53"]]
    assert downloaded.inputs != local.inputs and not other_data(downloaded.inputs, local.inputs)


def test_string_on_real_cohorts(omics):
    string = interactions.load_string(omics)
    assert len(string.among(datasets.load_hub_cohort("tcga_er", "unused", "unused", omics).identifiers)) == 39_568
    assert len(string.among(datasets.load_survset("gse3143").identifiers)) == 115_190
