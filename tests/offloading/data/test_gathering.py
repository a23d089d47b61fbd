"""Folders of transcripts."""

from itertools import count

import pytest

from omni_nb.offloading import score
from omni_nb.offloading.data.examples import SESSIONS
from omni_nb.offloading.data.writers import as_claude_code


def test_each_file_in_a_folder_is_scored_or_listed(examples, save):
    for day, name in zip(count(5), ["no_suffix", "old.jsonl.bak", "session.log", "odd.dat", ".git/a.jsonl"]):
        save(as_claude_code(SESSIONS["asks"], day), f"examples/{name}")
    (examples / "linked").symlink_to(examples.parent)
    scores = score(examples)
    assert len(scores.table) == 6 and sorted(scores.skipped["source"]) == [".git", "linked", "odd.dat"]


def user(content, **more):
    return {"type": "user", "message": {"role": "user", "content": content}} | more


@pytest.mark.usefixtures("no_figures")
def test_a_folder_goes_on_past_bad_files_and_stays_inside_itself(examples, save):
    (examples / "outside.jsonl").symlink_to(save([user("Private")]))
    (examples / "bad.jsonl").write_bytes(b"\x00\xff")
    (examples / "example_asks.md").rename(examples / ".hidden.md")
    score(examples).save(examples / "report")
    scores = score(examples)
    assert len(scores.table) == 3 and sorted(scores.skipped["source"]) == ["bad.jsonl", "outside.jsonl"]
