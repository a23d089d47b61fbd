"""What tests/test_manual.py needs to run this paper's examples: simulated files, and smaller settings."""

import json
import shutil
import zipfile
from pathlib import Path

import pandas as pd

from omni_nb.offloading import write_examples
from omni_nb.offloading.data.writers import Snapshot, write_history


def patch(monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):  # `track` must not find anyone's real transcripts
        monkeypatch.setenv(name, "nowhere")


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
    shutil.copytree(examples, "sessions")
    write_history(Path("project"), [Snapshot(1767607200, {"totals.py": "import csv\nimport json\n"})])
    Path("zsh_history").write_text(": 1767603700:0;pytest\n")
    Path("wakatime.json").write_text(json.dumps([{"entity": "totals.py", "time": 1767603900}]))
    tasks = pd.DataFrame({"developer": [f"d{n % 6}" for n in range(48)], "ai": ["no"] * 24 + ["yes"] * 24})
    tasks.assign(minutes=rng.lognormal(4, 1, 48), size=rng.normal(size=48)).to_csv("tasks.csv", index=False)
