import numpy as np
import pandas as pd
import pytest

from omni_nb.core.report.report_json import read_json
from omni_nb.ogbench.data.simulation import simulate_modules
from omni_nb.ogbench.experiments import authors_grid as authors


def test_the_authors_grid_and_split():
    runs = authors.plan_grid(simulate_modules()[0], {"wgcna": "wgcna", "string": pd.DataFrame()})
    settings = pd.Series([run.cell["model"] for run in runs if run.seed == 42]).value_counts()
    assert (4 * settings["gcn"], 4 * settings["gps"], settings["elastic_net"] / 16) == (2048, 4096, 20)
    assert [len(part) for part in authors.authors_split(535)] == [374, 80, 81]
    assert sorted(np.concatenate(authors.authors_split(640))) == list(range(640))


@pytest.mark.long
def test_the_paper_profile_on_a_cohort_in_the_authors_layout(cli, omics, tmp_path):
    small = "cohorts=tcga_er folds=2 repeats=1 budget=1 epochs=1 max_nodes=16 controlled=gcn ratios=2 device=cpu"
    grid = "grid_models=elastic_net,mlp,gcn grid_ratios=8 grid_selectors=correlation grid_settings=1"
    small += " string_version=11.5"
    options = [word for pair in f"{small} {grid}".split() for word in ("-p", *pair.split("="))]
    done = cli(
        "reproduce", "ogbench", "--profile", "paper", "--data-dir", omics, "--jobs", 1, *options, HF_HUB_OFFLINE="1"
    )
    assert done.stderr.index("Estimated cost") < done.stderr.index("12 models")
    report = tmp_path / "reports/paper/ogbench"
    assert len(pd.read_csv(report / "tables/grid_cells.csv")) == 1 + 2 + 4
    assert read_json(report / "results.json")["metrics"]["grid.test.tcga_er.elastic_net"] > 0.8
    assert read_json(report / "manifest.json")["inputs"]["STRING"]["variant"] == "string_v11.5_human_700.tsv.gz"
