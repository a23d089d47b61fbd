"""What tests/test_manual.py needs to run this paper's examples: simulated files, and smaller settings."""

import gzip
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from omni_nb.ogbench.data import interactions

SMALLER_COMMANDS = {
    "ogbench": "--folds 2 --repeats 1 --epochs 1 --no-controls --jobs 1 --data-dir data",
    "ogbench predict": "--seed 0",
}
SMALLER_CALLS = {"compare": {"folds": 2, "repeats": 1, "epochs": 1, "controls": False, "jobs": 1}}


def patch(monkeypatch):
    """The simulated network stands in for STRING's files, whose hashes it lacks."""
    for name in ("STRING_LINKS", "STRING_ALIASES"):
        monkeypatch.setattr(interactions, name, [replace(each, sha256=None) for each in getattr(interactions, name)])


def write_files(rng):
    genes = pd.DataFrame(rng.normal(size=(40, 12))).add_prefix("GENE").rename(index="s{}".format)
    clinical = pd.DataFrame({"ER": ["positive", "negative"] * 20, "patient": range(40), "chip": list("aabb") * 10})
    genes.assign(ER=clinical["ER"].to_numpy()).to_csv("cohort.csv", index_label="sample")
    genes.T.to_csv("expression.tsv.gz", sep="\t", index_label="gene")
    rng = np.random.default_rng(1)  # so that the other papers' files do not depend on these
    for name in ("mrna", "protein"):
        (genes + rng.normal(size=genes.shape)).to_csv(f"{name}.csv", index_label="sample")
    others = (3 + genes + rng.normal(size=genes.shape)).rename(index="next_{}".format)
    others.assign(ER=clinical["ER"].to_numpy()).to_csv("next.csv", index_label="sample")
    clinical = clinical.assign(
        age=rng.integers(40, 80, 40), stage=rng.choice(["I", "II"], 40), hospital=["A"] * 20 + ["B"] * 20
    )
    clinical = clinical.assign(os_months=rng.exponential(30, 40).round(1), os_event=[1, 1, 1, 0] * 10)
    clinical.set_index(genes.index).to_csv("clinical.csv", index_label="sample")
    string = {
        "links": ["protein1 protein2 combined_score", *(f"P{n} P{n + 1} 900" for n in range(11))],
        "aliases": ["#string_protein_id\talias\tsource", *(f"P{n}\tGENE{n}\tHGNC" for n in range(12))],
    }
    Path("data").mkdir()
    for name, rows in string.items():
        Path(f"data/9606.protein.{name}.v12.0.txt.gz").write_bytes(gzip.compress("\n".join(rows).encode()))
