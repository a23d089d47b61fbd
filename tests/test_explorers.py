"""What the explorers show agrees with the library. tests/browser drives them in JupyterLab."""

import itertools

import numpy as np
import pytest

from omni_nb.cliqueflowmer.checkpoints import load_checkpoint
from omni_nb.cliqueflowmer.explorer import PathExplorer
from omni_nb.cliqueflowmer.search import Search
from omni_nb.core.pages import StoredReport
from omni_nb.offloading import score, write_examples
from omni_nb.offloading.explorer import StepExplorer
from omni_nb.ogbench.explorer import GraphExplorer, stored_cohorts
from omni_nb.omnimechanism.explorer import TaskExplorer
from omni_nb.omnimechanism.mechanisms import risk
from omni_nb.omnimechanism.simulator import draw_world


def title(explorer):
    return " ".join(explorer.figure().get_suptitle().split())


def test_every_graph_on_offer_draws_and_the_difference_is_the_reports():
    explorer = GraphExplorer(stored_cohorts())
    folds = StoredReport("public", "ogbench").table("folds").query("experiment == 'models' and cohort == 'gse3143'")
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


def test_a_correction_moves_the_score_as_the_library_would_and_can_be_undone(tmp_path):
    scores = score(write_examples(tmp_path))
    explorer, before = StepExplorer(scores), scores.table["score"].iloc[0]
    explorer.count.value = 500
    after = score(tmp_path, corrections=explorer.corrections).table["score"].iloc[0]
    assert after > before and f"is {after:.3f} (uncorrected, {before:.3f})" in title(explorer)
    assert explorer.picture.value and scores.steps["counterfactual_steps"].max() < 500
    explorer.undo.click()
    assert explorer.workflow.score == pytest.approx(before) and explorer.undo.disabled
    explorer.number.value = 1
    assert explorer.count.disabled and "the person's" in explorer.text.value


def test_a_steps_text_stays_text(tmp_path):
    (tmp_path / "steps.csv").write_text("actor,text,counterfactual_steps\nhuman,Ask,\nai,<img src=x> $x^$,3\n")
    explorer = StepExplorer(score(tmp_path / "steps.csv", text=True))
    explorer.redraw()
    assert "&lt;img" in explorer.text.value and "<img" not in explorer.text.value


def test_a_line_between_crystals_ends_at_each_of_them():
    checkpoint = load_checkpoint()
    explorer = PathExplorer(checkpoint, checkpoint.starts[:2], Search(steps=10))
    costs = checkpoint.network.predict(explorer.path())
    assert costs[-1] < costs[0]
    explorer.end.value = 1
    assert f"the crystal is {explorer.end.label.split()[1]}," in title(explorer)
    explorer.stop.value = 0
    assert f"the crystal is {explorer.start.label.split()[1]}," in title(explorer)


def test_fewer_are_asked_as_asking_costs_more_and_nothing_beats_the_optimum():
    world = draw_world(500, np.random.default_rng(0))
    explorer, shares = TaskExplorer(world, world.truth), []
    explorer.abstain.value, explorer.miss.value = True, 3
    for cost in (0, 0.05, 0.5):
        explorer.cost.value = cost
        mechanisms = explorer.mechanisms()
        risks = {name: risk(world.truth, each, *explorer.task()) for name, each in mechanisms.items()}
        assert risks["The optimum"] <= min(risks.values()) + 1e-12
        shares.append((mechanisms["Our model"].method > 0).mean())
        assert f"we ask in {shares[-1]:.0%}" in title(explorer)
    assert shares[0] > shares[1] > shares[2] == 0
