"""The public profile, on the real files."""

import hashlib
import io
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

from omni_nb import InputError, read_report
from omni_nb.offloading.data import public, public_commits
from omni_nb.offloading.data.writers import Exchange, Snapshot, as_claude_code, write_history
from omni_nb.offloading.experiments.commit_checks import scored_pair


def as_published(events):
    """CUPS's events in the layout of its authors' pickle: a frame for each programmer."""
    names = {"participant": "UserId", "task": "Task", "time": "TimeGenerated", "event": "StateName"}
    names |= {"state": "LabeledState", "seconds": "TimeSpentInState", "suggestion": "CurrentSuggestion"}
    measured = {"suggestion_chars": "compCharLen", "suggestion_lines": "numLines", "document_chars": "documentLength"}
    table = events[list(names)].rename(columns=names)
    table["Measurements"] = events[list(measured)].rename(columns=measured).to_dict("records")
    pd.to_pickle([part for _, part in table.groupby("UserId")], content := io.BytesIO())
    return content.getvalue()


@pytest.mark.long
def test_the_whole_route_from_downloads_to_verify(real, cli, server, tmp_path):
    """The copies stand in for the originals at their addresses, so each kernel is told their hashes."""
    originals = {}
    for name, (_, address) in public._ORIGINALS.items():
        path = real / name.replace("history.md", "three_chats.md")
        content = as_published(pd.read_csv(path)) if name == public.CUPS else path.read_bytes()
        server.files[f"/raw.githubusercontent.com/{address}"] = content
        originals[name] = (hashlib.sha256(content).hexdigest(), address)
    startup = Path(os.environ["PYTHONSTARTUP"]).read_text()
    startup += f"from omni_nb.offloading.data import public; public._ORIGINALS.update({originals})"
    (tmp_path / "startup.py").write_text(startup)
    variables = {"OMNI_NB_MIRROR": server.url, "PYTHONSTARTUP": str(tmp_path / "startup.py")}
    options = "offloading --profile public -p sessions 3 -p trials 5 -p use_commits false -p use_trial false --jobs 1"
    options = options.split()

    cli("reproduce", *options, **variables)
    report = read_report(tmp_path / "reports/public/offloading")
    chats = report.tables["tools"].set_index("tool")["chats"].to_dict()
    assert chats == {"Claude Code": 4, "ChatGPT": 2, "Cursor": 2, "Aider": 1, "Codex": 1, "Copilot": 1}

    metrics = report.metrics
    assert 0.85 < metrics["steps.total.Calibrated curve"] < 1.15 and metrics["steps.error.Calibrated curve"] < 0.77
    assert metrics["reuse.auc"] > 0.78 and metrics["reuse.accuracy"] > 0.72

    server.files.clear()  # the cache now has them. CUPS comes as another file, which loads alike
    (tmp_path / "data/cups").mkdir(parents=True)
    (tmp_path / "data" / public.CUPS).write_bytes((real / public.CUPS).read_bytes())
    assert "The runs agree" in cli("verify", *options, "--data-dir", "data", **variables).stdout

    refusal = cli("verify", *options, "--data-dir", real, code=2, **variables).stderr
    assert "aider/history.md" in refusal and "cannot be compared" in refusal and "Simulating" not in refusal


def test_a_pickle_with_another_hash_is_never_opened(tmp_path):
    pd.to_pickle([], tmp_path / "events.pkl")
    with pytest.raises(InputError, match="was not opened"):
        public.cups_csv(tmp_path / "events.pkl")


def test_every_reply_of_realhumaneval_is_replayed(real):
    replies = public.replay_chats(pd.read_csv(real / "realhumaneval/chat_data.csv", keep_default_na=False))
    assert (len(replies), replies["copied"].sum(), replies["programmer"].nunique()) == (1055, 362, 107)


def test_entire_s_history_is_fetched_once_and_paired(tmp_path, monkeypatch):
    """An invented repository stands at its address."""
    code = "def total(values):\nreturn sum(values)"
    transcript = "\n".join(as_claude_code([Exchange("Go", "Done.", (("edit", "/work/a.py", code),))]))
    stored = {"ab/cdef012345/0/full.jsonl": transcript, "ab/cdef012345/0/metadata.json": '{"session_id": "one"}'}
    message = "Add a\n\nEntire-Checkpoint: abcdef012345"
    snapshots = [
        Snapshot(1.8e9, {"a.py": f"{code}\n# Mine.\n# Also mine.\n"}, message=message),
        Snapshot(1.8e9, {"b.py": "The same conversation\n"}, message=message),
        Snapshot(1.8e9, stored, branch="checkpoints"),
    ]
    origin = write_history(tmp_path / "mirror/github.com/entireio/cli", snapshots)
    monkeypatch.setenv("OMNI_NB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("OMNI_NB_MIRROR", (tmp_path / "mirror").as_uri())
    with pytest.raises(InputError, match="Could not fetch .* --data-dir"):
        public_commits.entire_repository(None)

    pins = dict(zip(["code", "checkpoints"], origin.ask("rev-parse", "main", "checkpoints").split(), strict=True))
    monkeypatch.setattr(public_commits, "PINS", pins)
    public_commits.entire_repository(None)
    shutil.rmtree(tmp_path / "mirror")
    (pair,) = public_commits.commit_pairs(public_commits.entire_repository(None))
    row = scored_pair(*pair)
    assert row["traced_share"] == 0.5 and row["score"] < row["transcript_score"]


def test_a_trial_s_missing_review_times_take_their_group_s_mean():
    published = pd.DataFrame(
        {
            "dev_id": [1, 1, 2, 2, 2],
            "ai_treatment": [0, 0, 1, 1, 1],
            "predicted_time_no_ai": 60,
            "initial_implementation_time": [10, 20, 30, 40, None],
            "post_review_implementation_time": [2, None, 4, None, 8],
        }
    )
    assert public.metr_issues(published)["minutes"].tolist() == [12, 22, 34, 46]
