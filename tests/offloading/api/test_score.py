"""`score` claims no more than the record shows."""

import json

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.offloading import score
from omni_nb.offloading.data.examples import SESSIONS
from omni_nb.offloading.data.writers import WRITERS, Exchange, as_claude_code

CODE = "\n".join(f"line_{n:02} = compute({n:02}) + 1000" for n in range(10))


def test_a_cut_line_gives_a_range_and_no_score(cases, tmp_path):
    scores = score(cases / "cut_line.jsonl")
    assert np.isnan(scores.score) and scores.table["low"].item() < 0.931 < scores.table["high"].item()
    assert scores.sensitivity["score"].isna().all() and "no single figure" in scores.answer[1]
    scores.save(tmp_path / "out")
    assert "total.score" not in json.loads((tmp_path / "out/results.json").read_text())["metrics"]
    known = pd.DataFrame({"source": ["cut_line.jsonl"], "step": 2, "counterfactual_steps": 19})
    assert score(cases / "cut_line.jsonl", corrections=known).score == 0.9


@pytest.mark.parametrize("tool", ["claude_code", "codex"])
def test_the_range_covers_any_cut_line(save, tool):
    lines = list(WRITERS[tool](SESSIONS["pairs"]))
    whole = score(save(lines)).score
    for number, line in enumerate(lines):
        for cut in (line[:30], line[: len(line) // 2], line[:-8]):
            row = score(save([*lines[:number], cut, *lines[number + 1 :]])).table.iloc[0]
            assert row["low"] <= whole <= row["high"], cut


def test_a_cut_output_leaves_the_score(save):
    lines = list(as_claude_code([Exchange("Go", "Done.", (("read", "a", "x" * 999), ("edit", "a", CODE)))]))
    assert score(save([*lines[:2], lines[2][:800], *lines[3:]])).score == score(save(lines)).score


def test_unsaved_edits_give_a_range_and_no_score(save):
    row = score(save(["_**User**_", "Go", "_**Assistant**_", "Editing.", "```", "```"])).table.iloc[0]
    assert np.isnan(row["score"]) and row["high"] > 0.99


def test_steps_that_say_nothing_are_not_guessed(cases, save, llm):
    for path in (cases / "workflow.txt", save(["actor,text", "human,Ask", "ai,Write it", "human,Test"])):
        with pytest.raises(InputError, match="no counterfactuals .*: 2"):
            score(path)
        known = pd.DataFrame({"source": [path.name], "step": 2, "counterfactual_steps": 4})
        assert score(path, corrections=known).score == score(path, model=llm.model()).score == 0.5
    with pytest.raises(InputError, match="Give their text"):
        score(save(["actor,n", "ai,1"]), model=llm.model())


def test_what_is_not_on_record_is_not_claimed(examples, save):
    scores = score(examples / "example_delegates.jsonl")
    assert "Not seen: code that the person wrote" in scores.answer[0]
    assert "share of recorded steps" in scores.answer[1] and "of the code" not in scores.answer[1]
    assert scores.table["ai_code_share"].isna().all()
    assert set(score(examples / "example_asks.md").steps["use"].dropna()) == {"unlabelled"}
    assert score(save(["actor,characters", "human,100", "ai,300"])).table["ai_code_share"].item() == 0.75


@pytest.mark.usefixtures("no_figures")
def test_there_is_no_total_over_several_formats(examples, tmp_path):
    scores = score(examples)
    scores.save(tmp_path / "out")
    metrics = json.loads((tmp_path / "out/results.json").read_text())["metrics"]
    assert np.isnan(scores.score) and sum(name.endswith(".score") for name in metrics) == 3
