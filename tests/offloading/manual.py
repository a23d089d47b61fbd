"""What tests/test_manual.py needs to run this paper's examples: simulated files, and smaller settings."""

import json
import shutil
import zipfile
from pathlib import Path

import pandas as pd

from omni_nb.offloading import write_examples


def write_files(rng):
    examples = write_examples("examples")
    shutil.copy(next(examples.glob("*.jsonl")), "session.jsonl")
    shutil.copytree(examples, ".specstory", ignore=shutil.ignore_patterns("*.jsonl"))
    turns = {
        role: {
            "parent": parent,
            "message": {"author": {"role": role}, "content": {"content_type": "text", "parts": ["Hi"]}},
        }
        for role, parent in (("user", None), ("assistant", "user"))
    }
    with zipfile.ZipFile("export.zip", "w") as archive:
        archive.writestr("conversations.json", json.dumps([{"mapping": turns, "current_node": "assistant"}]))
    people = pd.DataFrame({"participant": [f"p{n}" for n in range(8)], "group": ["short", "long"] * 4})
    people.assign(source=people["participant"] + ".csv", quiz=rng.integers(9, size=8)).to_csv("who.csv", index=False)
    Path("study").mkdir()
    for size, person in enumerate(people["participant"], 2):
        Path(f"study/{person}.csv").write_text(f"actor,text,counterfactual_steps\nhuman,Ask,\nai,Write,{size}\n")
    shutil.copytree("study", "transcripts")
