"""Damage at random: a reader gives a result or our error, and loses no more than was damaged."""

import json

import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from omni_nb.offloading import score
from omni_nb.offloading.data.examples import SESSIONS
from omni_nb.offloading.data.writers import WRITERS

CHAT = {
    "mapping": {
        "0": {"parent": None, "message": {"author": {"role": "user"}, "content": {"parts": ["Write it"]}}},
        "1": {"parent": "0", "message": {"author": {"role": "assistant"}, "content": {"parts": ["```py\nx = 1\n```"]}}},
    },
    "current_node": "1",
}
AIDER = ["#### a  ", "", "x", "```", "<<<<<<< SEARCH", "> Applied edit to x  ", "#### /undo  "]
AUTHORS = {"workflow": ["a"], "rewrite_map": {"0": ["b"]}, "cognitive_annotations": [{"label": None}]}
SAMPLES = {  # by format, its lines and their steps
    **{tool: (list(writer(SESSIONS["pairs"])), 8) for tool, writer in WRITERS.items()},
    "chatgpt": ([json.dumps([CHAT])], 2),
    "aider": (AIDER, 2),
    "steps": (["actor,characters,time", "ai,5,x"], 1),
    "cups": (["participant,event,state,seconds,suggestion_chars", "1,Accepted,a,1,4"], 1),
    "authors": ([json.dumps(AUTHORS)], 1),
}


def steps_in(contents, folder):
    """The steps that are found in each file, or 0 if it is refused. Any error that is not ours is raised."""
    names = [f"{number:04}.txt" for number in range(len(contents))]
    for name, content in zip(names, contents, strict=True):
        (folder / name).write_bytes(content)
    scores = score(folder, participants=pd.DataFrame({"source": names, "participant": names}))  # so none is a copy
    assert len(scores.steps) == scores.table["observed_steps"].sum()
    assert set(scores.sensitivity["source"]) == set(scores.table["source"])
    found = scores.table.groupby("participant")["observed_steps"].sum().reindex(names, fill_value=0)
    refused = set(scores.skipped["source"].str.partition("#")[0]) if len(scores.skipped) else set()
    assert set(found.index[found == 0]) <= refused
    return found.tolist()


@pytest.mark.parametrize("tool", SAMPLES)
def test_any_bytes_give_a_result_or_our_error(tool, tmp_path):
    lines, steps = SAMPLES[tool]
    whole = "\n".join(lines).encode()
    damaged = []

    @given(st.floats(0, 1), st.integers(0, 60), st.binary(max_size=20))
    @example(1, 0, b"\n\n")
    def damage(where, cut, noise):
        start = int(where * len(whole))
        damaged.append(whole[:start] + noise + whole[start + cut :])

    damage()
    intact, *found = steps_in([whole, *damaged], tmp_path)
    assert intact == found[0] == steps  # the first has only gained blank lines
    if tool in WRITERS:  # most of these sessions is untouched, and is read if the start tells the format
        counts = [count for content, count in zip(damaged, found, strict=True) if content[:4] == whole[:4]]
        assert len(counts) > 10 and min(counts) >= steps / 2


def variants(value):
    """`value` with each of its parts, in turn, replaced by things of other types."""
    keys = []
    if isinstance(value, dict):
        keys = list(value)
    elif isinstance(value, list):
        keys = range(len(value))
    for key in keys:
        for changed in [None, 1e300, "x", [[1]], {"a": []}, *variants(value[key])]:
            variant = value.copy()
            variant[key] = changed
            yield variant


@pytest.mark.parametrize("tool", ["claude_code", "codex", "chatgpt", "authors"])
def test_any_field_may_have_any_type(tool, tmp_path):
    lines, _ = SAMPLES[tool]
    records = [json.loads(line) for line in lines[:1] + lines[2:5]]
    contents = ["\n".join(map(json.dumps, each)).encode() for each in [records, *variants(records)]]
    intact, *found = steps_in(contents, tmp_path)
    assert intact > 0
    if tool in WRITERS:  # one record can cost only its own step
        assert min(found) >= intact - 1
    else:  # one document, in which many fields do not matter
        assert found.count(intact) > len(found) / 5
