"""What the explorer shows agrees with the library. tests/browser drives it in JupyterLab."""

import pytest

from omni_nb.offloading import score, write_examples
from omni_nb.offloading.experiments.explorer import StepExplorer


def title(explorer):
    return " ".join(explorer.figure().get_suptitle().split())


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
