"""The ledger. Every transcript is invented, and every home is temporary."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omni_nb import InputError, read_report
from omni_nb.offloading import score, track, write_examples
from omni_nb.offloading.data.examples import SESSIONS
from omni_nb.offloading.data.writers import WRITERS, Exchange, as_claude_code, as_specstory, write_lines

TOTALS = ["prompts", "observed_steps", "counterfactual_steps"]


@pytest.fixture
def ledger(tmp_path):
    return tmp_path / "kept/ledger.sqlite"


def totals(trend):
    return trend.tools[TOTALS].sum().round(2).tolist()


def scored(path):
    return score(path).scoring.without_copies[TOTALS].sum().round(2).tolist()


@pytest.mark.parametrize("tool", WRITERS)
@settings(max_examples=8)
@given(cuts=st.lists(st.integers(5, 40), max_size=3), place=st.integers(0, 3))
def test_copies_of_any_length_in_any_order_give_the_whole_one_s_totals(tool, cuts, place, tmp_path_factory):
    folder = tmp_path_factory.mktemp("growing")
    lines = list(WRITERS[tool](SESSIONS["delegates"] + SESSIONS["pairs"]))
    for cut in [*cuts[:place], len(lines), *cuts[place:]]:
        trend = track(write_lines(folder / f"copy{cut}.jsonl", lines[:cut]), ledger=folder / "ledger")
    assert totals(trend) == scored(folder / f"copy{len(lines)}.jsonl")


@pytest.mark.parametrize("name", ["forked", "aged", "rewound.jsonl", "reset.jsonl", "typed_mid_turn.jsonl"])
def test_the_totals_are_score_s(cases, name, ledger):
    assert totals(track(cases / name, ledger=ledger)) == scored(cases / name)


@pytest.mark.parametrize("order", [1, -1])
def test_a_fork_and_its_parent_need_not_be_there_together(cases, ledger, order):
    for path in sorted((cases / "forked").iterdir())[::order]:
        trend = track(path, ledger=ledger)
    assert totals(trend) == scored(cases / "forked")


@pytest.mark.parametrize("name", ["rewound.jsonl", "reset.jsonl"])
def test_work_that_is_later_taken_back(cases, name, ledger, save):
    lines = (cases / name).read_text().splitlines()
    for cut in [*range(2, len(lines) + 1), len(lines) - 2]:
        trend = track(save(lines[:cut]), ledger=ledger)
    assert totals(trend) == scored(cases / name)


def test_a_deleted_sub_agent_s_work_stays(save, ledger, tmp_path):
    main = list(as_claude_code([Exchange("Go", "Done.", (("read", "a", ""),)), Exchange("More", "Done.")]))
    helper = as_claude_code(SESSIONS["delegates"][:1])
    helper = [json.loads(line.replace("call-", "sub-")) | {"isSidechain": True} for line in helper]
    save(main[:4], "logs/main.jsonl")
    path = save(helper, "logs/agent-1.jsonl")
    before = totals(track(tmp_path / "logs", ledger=ledger))
    path.unlink()
    assert totals(track(tmp_path / "logs", ledger=ledger)) == before
    save(main, "logs/main.jsonl")
    assert totals(track(tmp_path / "logs", ledger=ledger)) == pytest.approx([2, 4, before[2] + 2])


def test_specstory_s_copy_of_a_session_is_not_counted_again(save, ledger):
    track(save(as_specstory(SESSIONS["delegates"])), ledger=ledger)
    assert track(save(as_claude_code(SESSIONS["delegates"])), ledger=ledger).tools["tool"].tolist() == ["claude_code"]


def test_each_step_has_its_own_week_and_project(save, ledger):
    records = [json.loads(line) | {"cwd": "/home/someone/quince"} for line in as_claude_code(SESSIONS["delegates"])]
    for record in records[8:]:
        record["timestamp"] = record["timestamp"].replace("01-05", "01-25")  # a Sunday
    trend = track(save(records), ledger=ledger, text=True)
    assert trend.weeks[["week", "prompts"]].to_numpy().tolist() == [["2026-01-05", 1], ["2026-01-19", 2]]
    assert trend.projects["project"].item().startswith("quince (project-")
    stored = ledger.read_bytes()
    assert not any(word in stored for word in (b"quince", b"someone", b"totals.py", b"expenses", b"example-0"))
    assert ledger.stat().st_mode & 0o777 == 0o600


def test_the_command_finds_the_usual_folders_and_outlives_them(cli, ledger, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    monkeypatch.delenv("CODEX_HOME")

    def run():
        said = cli("offloading", "track", "--ledger", ledger, "--out", "out").stdout
        return said, dict(read_report(tmp_path / "out").metrics)

    said, metrics = run()
    assert "~/.claude/projects (not there)" in said and "empty" in said and metrics["total.observed_steps"] == 0
    write_examples(tmp_path / "home/.claude/projects/-home-someone-app")
    (tmp_path / ".aider.chat.history.md").touch()
    said, metrics = run()
    assert "~/.claude/projects," in said and metrics["total.prompts"] == 8 and "total.score" not in metrics
    assert run()[1] == metrics
    shutil.rmtree(tmp_path / "home/.claude/projects/-home-someone-app")
    assert run()[1] == metrics


def test_a_stored_ledger_opens_and_knows_its_steps(root, examples, tmp_path):
    ledger = shutil.copy(root / "tests/formats/ledger-1/ledger.sqlite", tmp_path)
    (tmp_path / "empty").mkdir()
    assert totals(track(tmp_path / "empty", ledger=ledger)) == scored(examples)
    assert totals(track(examples, ledger=ledger)) == scored(examples)


def test_what_is_no_ledger_is_left_alone(examples, ledger, save, tmp_path):
    track(examples, ledger=ledger)
    for path, statement in {ledger: "PRAGMA user_version = 2", tmp_path / "other.db": "CREATE TABLE t (x)"}.items():
        with closing(sqlite3.connect(path)) as database:
            database.execute(statement)
    causes = {ledger: "Upgrade", tmp_path / "other.db": "another program's", save(["x" * 999]): "not a database"}
    for path, cause in causes.items():
        before = path.read_bytes()
        with pytest.raises(InputError, match=cause):
            track(examples, ledger=path)
        assert path.read_bytes() == before


def test_what_has_no_date_is_listed(save, ledger, tmp_path):
    save(["_**User**_", "Hello", "_**Assistant**_", "Hi"], "logs/old.md")
    save(["actor", "human"], "logs/steps.csv")
    assert len(track(tmp_path / "logs", ledger=tmp_path / "logs/ledger.sqlite").skipped) == 2


@pytest.mark.long
def test_a_kill_and_runs_at_once_lose_nothing(ledger, tmp_path):
    for day in range(60):
        folder = tmp_path / "logs" / str(day % 3)
        folder.mkdir(parents=True, exist_ok=True)
        write_lines(folder / f"{day}.jsonl", as_claude_code(SESSIONS["delegates"], day))
    start = "import os, sys; from omni_nb.offloading.api import track as t; "
    call = "t.track(sys.argv[1], ledger=sys.argv[2])"
    runs = [subprocess.Popen([sys.executable, "-c", start + call, tmp_path / f"logs/{n}", ledger]) for n in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    before = totals(track(tmp_path / "logs/0", ledger=ledger))
    assert before[0] == 120

    dies = "t.ledger_steps = lambda ledger: os.kill(os.getpid(), 9); "  # with its rows written, and not yet committed
    assert subprocess.run([sys.executable, "-c", start + dies + call, tmp_path / "logs/2", ledger]).returncode == -9
    assert totals(track(tmp_path / "logs/0", ledger=ledger)) == before
    assert totals(track(tmp_path / "logs", ledger=ledger)) == scored(tmp_path / "logs")
