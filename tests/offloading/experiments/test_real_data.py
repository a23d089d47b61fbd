"""The public profile, on the real files."""

import hashlib
import io
import os
from pathlib import Path

import pandas as pd
import pytest

from omni_nb import InputError, read_report
from omni_nb.offloading.data import public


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
    options = "offloading --profile public -p sessions 3 -p trials 5 --jobs 1".split()

    cli("reproduce", *options, **variables)
    report = read_report(tmp_path / "reports/public/offloading")
    chats = report.tables["tools"].set_index("tool")["chats"].to_dict()
    assert chats == {"Claude Code": 4, "ChatGPT": 2, "Cursor": 2, "Aider": 1, "Codex": 1, "Copilot": 1}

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


def test_every_reply_of_realhumaneval_is_labelled(real):
    replies = public.label_chats(pd.read_csv(real / "realhumaneval/chat_data.csv", keep_default_na=False))
    assert (len(replies), replies["copied"].sum(), replies["programmer"].nunique()) == (1055, 362, 107)
