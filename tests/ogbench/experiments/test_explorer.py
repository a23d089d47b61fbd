"""What the explorer shows agrees with the library. tests/browser drives it in JupyterLab."""

import itertools

from omni_nb.core.run.shipped_report import ShippedReport
from omni_nb.ogbench.experiments.explorer import GraphExplorer, stored_cohorts


def title(explorer):
    return " ".join(explorer.figure().get_suptitle().split())


def test_every_graph_on_offer_draws_and_the_difference_is_the_reports():
    explorer = GraphExplorer(stored_cohorts())
    folds = ShippedReport("public", "ogbench").table("folds").query("experiment == 'models' and cohort == 'gse3143'")
    means = folds.groupby("model")["macro_f1"].mean()
    assert f"gcn minus mlp is {means['gcn'] - means['mlp']:+.3f}" in title(explorer)
    explorer.redraw = lambda: None  # `title` draws each
    for cohort, model in itertools.product(explorer.cohorts, ("gps", "sage")):
        explorer.cohort.value, explorer.model.value = cohort, model
        for graph in explorer.graph.options:
            explorer.graph.value = graph
            assert model in (shown := title(explorer)) and "nan" not in shown
    assert "empty" in explorer.graph.options
    explorer.graph.value, explorer.model.value = "empty", "gps"  # which ran without controls
    assert explorer.graph.value == "co-expression"
