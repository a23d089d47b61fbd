"""`score` with a git history. All of it is invented."""

import json
import subprocess

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from omni_nb import InputError
from omni_nb.offloading import compare, score
from omni_nb.offloading.data.git_log import _records
from omni_nb.offloading.data.writers import WRITERS, Exchange, Snapshot, as_claude_code, write_history

START = 1767603600  # of the invented sessions of day 0
HOUR = 3600
DAY = 24 * HOUR
COLLEAGUE = "Other <other@example.org>"


def lines(word, count):
    return "".join(f"{word}_{number} = compute_{word}({number})\n" for number in range(count))


AI = lines("ai", 10)
OWN = lines("own", 30)
WRITES = [Exchange("Go", "Done.", (("edit", "/elsewhere/app/a.py", AI),))]


@pytest.fixture
def session(save):
    return save(as_claude_code(WRITES), "session.jsonl")


@pytest.fixture
def repo(tmp_path):
    return lambda *snapshots: write_history(tmp_path / "app", snapshots).folder


def git(folder, *words):
    who = ["-c", "user.name=Example", "-c", "user.email=person@example.org"]
    subprocess.run(["git", "-C", folder, *who, *words], check=True, capture_output=True)


def counts(scores):
    return scores.commits[["added", "traced"]].to_numpy().tolist()


@pytest.mark.parametrize("tool", WRITERS)
def test_untraced_lines_are_the_person_s_steps_but_not_at_the_top_of_the_range(tool, save, repo):
    session = save(WRITERS[tool](WRITES))
    alone = score(session).table.iloc[0]
    scores = score(session, repo=repo(Snapshot(START + HOUR, {"src/a.py": AI + OWN})))
    row = scores.table.iloc[0]
    own = round(0.3126 * 516**0.63 * len(OWN) / 516)
    assert counts(scores) == [[40, 10]] and row["traced_share"] == 0.25
    assert (row["observed_steps"], row["own_steps"]) == (2 + own, own)
    assert row["counterfactual_steps"] == pytest.approx(alone["counterfactual_steps"] + own)
    assert row["score"] < 0.3 and row["high"] == pytest.approx(alone["high"])
    assert scores.steps["counterfactual_steps"].sum() == pytest.approx(row["counterfactual_steps"])
    assert scores.breakdown.query("by == 'use'")["part_of_score"].sum() == pytest.approx(row["score"])
    assert scores.sensitivity.query("assumption == 'step_size' and value == 1")["score"].item() == row["score"]


def test_a_lock_file_widens_the_range_and_there_is_still_a_score(session, repo):
    scores = score(session, repo=repo(Snapshot(START + HOUR, {"a.py": AI, "uv.lock": lines("pin", 20_000)})))
    assert scores.score < 0.01 and scores.table["high"].item() > 0.9


def test_work_in_no_commit_is_shown_apart(save, repo):
    calls = (("edit", "a.py", AI), ("edit", "plan.md", lines("draft", 40)), ("refused", "b.py", OWN))
    session = save(as_claude_code([Exchange("Go", "Done.", calls)]))
    scores = score(session, repo=repo(Snapshot(START + HOUR, {"a.py": AI})))
    assert scores.uncommitted[["written", "uncommitted"]].to_numpy().tolist() == [[40, 40]]
    assert scores.score == score(save(as_claude_code(WRITES), "kept")).score
    assert scores.table["high"].item() == score(session).table["high"].item()


def test_what_is_a_new_line(save, repo):
    session = save(as_claude_code([Exchange("Go", "Done.", (("edit", 'é "x".py', AI), ("refused", "b.py", OWN)))]))
    old = lines("old", 20)
    indented = "".join(f"\t{line}\r\n" for line in reversed(lines("moved", 5).splitlines()))
    changes = {
        'é "x".py': AI.replace(" = ", "   =\t") + "}\n\n",
        "b.py": OWN,  # which the AI was refused
        "c d.py": AI + "++ a/b\n@@ -1 +1 @@\ndiff --git a b\n",  # its lines, but in another file
        "moved.py": indented,
        "old.py": None,
        "renamed.py": old,
        "picture.png": "\0" + OWN,
    }
    folder = repo(
        Snapshot(START - DAY, {"old.py": old, "moved.py": lines("moved", 5)}), Snapshot(START + HOUR, changes)
    )
    expected = [[25, 0], [10 + 30 + 13, 10]]
    assert counts(score(session, repo=folder)) == expected
    settings = {"color.ui": "always", "diff.renames": "false", "diff.external": "false", "log.showRoot": "false"}
    for name, value in (settings | {"diff.context": "9", "format.pretty": "oneline", "log.decorate": "full"}).items():
        git(folder, "config", name, value)
    (folder / "sub").mkdir()
    assert counts(score(session, repo=folder / "sub")) == expected


def test_only_the_person_s_commits_of_that_time_count(session, repo):
    folder = repo(
        Snapshot(START - DAY, {"early/a.py": AI}),  # before the AI wrote it
        Snapshot(START + HOUR, {"b.py": lines("theirs", 99)}, COLLEAGUE),
        Snapshot(START + 2 * HOUR, {"c.py": OWN}),
        Snapshot(START + 9 * DAY, {"a.py": AI + lines("late", 200)}),
        Snapshot(START + 10 * DAY, {"d.py": OWN}),
    )
    scores = score(session, repo=folder)
    reasons = ["before the transcripts", "another author's", "", "", "after the transcripts"]
    assert scores.commits["left_out"].fillna("").tolist() == reasons
    assert scores.commits["traced"].tolist() == [0, 0, 0, 10, 0] and scores.table["added_lines"].item() == 240
    assert score(session, repo=folder, author="OTHER@example.org").table["added_lines"].item() == 99
    with pytest.raises(InputError, match="No commit is by 'Nobody'"):
        score(session, repo=folder, author="Nobody")


def test_with_no_trace_of_the_ai_the_author_must_be_clear(session, repo):
    folder = repo(Snapshot(START + HOUR, {"b.py": OWN}), Snapshot(START + HOUR, {"c.py": AI}, COLLEAGUE))
    git(folder, "config", "user.email", "nobody@example.org")
    with pytest.raises(InputError, match="2 people committed .* --author"):
        score(session, repo=folder)
    git(folder, "config", "user.email", "person@example.org")
    assert score(session, repo=folder).table["added_lines"].item() == 30


def test_two_people_in_one_repository(save, repo, tmp_path):
    save(as_claude_code(WRITES), "logs/a.jsonl")
    save(as_claude_code([Exchange("Other", "Done.", (("edit", "b.py", lines("b", 8)),))], 1), "logs/b.jsonl")
    folder = repo(
        Snapshot(START + HOUR, {"a.py": AI}),
        Snapshot(START + DAY - HOUR, {"own.py": OWN}),
        Snapshot(START + DAY + HOUR, {"b.py": lines("b", 8)}, COLLEAGUE),
        Snapshot(START + DAY + 2 * HOUR, {"c.py": lines("c", 5)}, COLLEAGUE),
    )
    who = pd.DataFrame({"source": ["a.jsonl", "b.jsonl"], "participant": ["a", "b"]})
    people = score(tmp_path / "logs", repo=folder, participants=who).people
    assert people[["added_lines", "traced_lines"]].to_numpy().tolist() == [[40, 10], [13, 8]]


def test_other_branches_count_once(session, repo):
    base = Snapshot(START - DAY, {"README": "Hello\n"})
    work = [
        Snapshot(START + 60, {"a.py": AI}, branch="topic", parent=1),
        Snapshot(START + 99, {"b.py": OWN}, branch="topic"),
    ]
    entire_s = Snapshot(START + HOUR, {"x.jsonl": lines("log", 99)}, branch="entire/1234567")
    folder = repo(base, *work, entire_s)
    unmerged = score(session, repo=folder)
    assert unmerged.table[["added_lines", "traced_lines"]].to_numpy().tolist() == [[40, 10]]

    for name, (delay, fix) in {"soon": (HOUR, ""), "late": (3 * DAY, ""), "reviewed": (HOUR, lines("fix", 9))}.items():
        squash = Snapshot(START + delay, {"a.py": AI, "b.py": OWN + fix})
        squashed = score(session, repo=write_history(folder.with_name(name), [base, *work, squash]).folder)
        assert squashed.table[["added_lines", "traced_lines"]].to_numpy().tolist() == [[40 + fix.count("\n"), 10]]
        assert fix or squashed.score == unmerged.score


def test_a_revert_is_nobody_s_typing_and_takes_the_ai_s_credit_back(session, repo, monkeypatch):
    folder = repo(Snapshot(START - DAY, {"a.py": OWN}), Snapshot(START + 60, {"a.py": AI}))
    kept = score(session, repo=folder).score
    monkeypatch.setenv("GIT_AUTHOR_DATE", f"{START + HOUR} +0000")
    git(folder, "reset", "--hard")
    git(folder, "revert", "--no-edit", "HEAD")
    assert score(session, repo=folder).table[["own_steps", "score"]].to_numpy().tolist() == [[0, 0]]
    git(folder, "revert", "--no-edit", "HEAD")
    assert score(session, repo=folder).score == kept


@pytest.mark.parametrize(
    "written, files",
    [
        (AI, {"renamed.py": AI}),
        (AI, {"a.py": json.dumps(AI.splitlines(keepends=True), indent=1)}),
    ],
    ids=["renamed", "notebook"],
)
def test_the_ai_s_work_in_another_shape_is_not_the_person_s(save, repo, written, files):
    session = save(as_claude_code([Exchange("Go", "Done.", (("edit", "a.py", written),))]))
    scores = score(session, repo=repo(Snapshot(START + HOUR, files)))
    assert scores.commits["traced"].item() == 0 and scores.score == score(session).score


def test_the_ai_s_part_of_a_line_is_its_own(save, repo):
    session = save(as_claude_code([Exchange("Go", "Done.", (("edit", "a.py", "timeout=compute_timeout(30)"),))]))
    row = score(session, repo=repo(Snapshot(START + 60, {"a.py": "ask(timeout=compute_timeout(30))\n"}))).table.iloc[0]
    assert row[["ai_characters", "human_characters", "uncommitted_lines"]].tolist() == [28, len("ask()\n"), 0]


def test_code_that_moves_between_files_is_not_typed_again(session, repo):
    before = Snapshot(START - DAY, {"b.py": OWN + lines("stays", 99)})
    folder = repo(before, Snapshot(START + HOUR, {"a.py": AI + OWN, "b.py": lines("stays", 99)}))
    assert score(session, repo=folder).score == score(session).score


@pytest.mark.parametrize("path, count", [("b.py", 1), ("other/b.py", 5), ("b.py", 5)])
def test_common_lines_do_not_bring_in_a_colleague(save, repo, path, count):
    imports = "".join(f"import module{number}\n" for number in range(count))
    calls = (("edit", "/work/app/a.py", AI), ("edit", "/work/app/b.py", imports))
    folder = repo(Snapshot(START + 60, {"a.py": AI}), Snapshot(START + HOUR, {path: imports + OWN}, COLLEAGUE))
    assert score(save(as_claude_code([Exchange("Go", "Done.", calls)])), repo=folder).table["own_steps"].item() == 0


def test_a_shallow_clone_s_first_commit_is_nobody_s_work(session, repo, tmp_path):
    folder = repo(
        Snapshot(START - DAY, {"old.py": OWN}),
        Snapshot(START + 60, {"b": "text\n"}),
        Snapshot(START + 99, {"a.py": AI}),
    )
    git(tmp_path, "clone", "--depth=2", folder.as_uri(), "shallow")
    scores = score(session, repo=tmp_path / "shallow")
    assert scores.table["added_lines"].item() == 10 and "shallow clone" in scores.warnings[-1]


def test_sub_agents_edits_are_traced(save, repo, tmp_path):
    main = [json.loads(line) for line in as_claude_code([Exchange("Go", "Done.", (("read", "a", ""),))])]
    _, call, result, _ = (json.loads(line.replace("call-", "sub-")) for line in as_claude_code(WRITES))
    wrapped = [{"type": "progress", "data": {"message": record}} for record in (call, result)]
    folder = repo(Snapshot(START + HOUR, {"a.py": AI}))
    assert counts(score(save([*main[:2], *wrapped, *main[2:]]), repo=folder)) == [[10, 10]]
    save(main, "logs/main.jsonl")
    save([record | {"isSidechain": True} for record in (call, result)], "logs/main/subagents/agent-1.jsonl")
    assert counts(score(tmp_path / "logs", repo=folder)) == [[10, 10]]


def test_code_pasted_from_a_chat_is_traced(save, repo):
    replies = [Exchange("How?", f"```\n{AI}```"), Exchange("And?", f"```\n{lines('unused', 9)}```")]
    scores = score(save(WRITERS["specstory"](replies)), repo=repo(Snapshot(START + HOUR, {"any.py": AI})))
    used, unused = scores.steps.query("actor == 'ai'").itertuples()
    assert counts(scores) == [[10, 10]] and used.use == "reuse" and used.low > 1 and unused.counterfactual_steps == 1


def test_git_ai_s_notes(session, repo):
    folder = repo(Snapshot(START + HOUR, {"my a.py": "\n" + OWN}))
    doubted = score(session, repo=folder).table.iloc[0]
    note = '"my a.py"\n  s_c9883b05a2487d::t_9f8e7d6c5b4a32 1-4,9\n'
    note += "  d9978a8723e02b52 31-99999\n  h_31dce776f88375 10-30\n---\n{}"
    git(folder, "notes", "--ref=ai", "add", "-m", note, "HEAD")
    scores = score(session, repo=folder)
    row = scores.table.iloc[0]
    assert counts(scores) == [[30, 5]] and "git-ai" in scores.answer[2]
    assert 0 < row["doubted_steps"] < row["own_steps"] / 2 and row["high"] < doubted["high"]


def test_entire_s_trailers(session, repo):
    def stored(place, name, exchanges):
        metadata = json.dumps({"session_id": name, "initial_attribution": {"agent_percentage": 0}})
        return {f"{place}/metadata.json": metadata, f"{place}/full.jsonl": "\n".join(as_claude_code(exchanges))}

    other = [Exchange("Go", "Done.", (("edit", "b.py", lines("other", 7)),))]
    files = stored("aa/0000000000/0", "example-0", WRITES) | stored("aa/0000000000/1", "other", other)
    files |= stored("bb/0000000000/0", "other", other) | stored("cc/0000000000/0", "example-0", WRITES)
    folder = repo(
        Snapshot(START + HOUR, {"a.py": AI, "b.py": lines("other", 7)}, message="A\n\nEntire-Checkpoint: aa0000000000"),
        Snapshot(START + HOUR, {"c.py": OWN}, message="B\n\nEntire-Checkpoint: bb0000000000"),
        Snapshot(START + 30 * DAY, {"d.py": lines("late", 3)}, message="C\n\nEntire-Checkpoint: cc0000000000"),
        Snapshot(START + HOUR, files, branch="entire/checkpoints/v1"),
    )
    commits = score(session, repo=folder).commits.fillna("")
    assert commits[["added", "traced", "noted"]].to_numpy().tolist() == [[17, 17, 7], [30, 0, 0], [3, 0, 0]]
    assert commits["left_out"].tolist() == ["", "another conversation's", ""]


def test_another_project_s_conversation_is_not_joined(session, save, repo):
    exchanges = [
        Exchange("Other", "Done.", (("edit", "/work/shop/cart.py", OWN), ("edit", "/work/shop/README.md", "Shop")))
    ]
    other = save([json.loads(line) | {"cwd": "/work/shop"} for line in as_claude_code(exchanges, 1)], "other.jsonl")
    folder = repo(Snapshot(START + HOUR, {"a.py": AI, "README.md": "The app\n"}))
    scores = score([session, other], repo=folder)
    assert scores.table["score"][1] == score(other).score and "other projects" in scores.warnings[-1]
    assert scores.table["own_work"].fillna("").tolist() == ["git", ""] and pd.isna(scores.score)
    scores.save(folder.with_name("out"))
    assert "right repository" in score(other, repo=folder).warnings[-1]


def test_a_report_s_steps_serve_as_corrections_without_counting_twice(session, repo):
    folder = repo(Snapshot(START + HOUR, {"a.py": AI + OWN}))
    scores = score(session, repo=folder)
    assert score(session, repo=folder, corrections=scores.steps).score == scores.score
    with pytest.raises(InputError, match="cannot be corrected"):
        score(session, repo=folder, corrections=scores.steps.assign(actor="ai"))


def test_scores_with_and_without_a_history_are_not_compared():
    table = pd.DataFrame({"arm": list("aaabbb"), "score": [0.2, 0.3, 0.4, 0.7, 0.8, 0.9], "format": "codex"})
    with pytest.raises(InputError, match="goes with the group"):
        compare(table.assign(own_work=["git"] * 3 + [None] * 3), group="arm")


def test_the_command_writes_commits_and_no_text(session, repo, cli, tmp_path):
    folder = repo(Snapshot(START + HOUR, {"a.py": AI, "quince.py": OWN}, "Quince <quince@example.org>", "Add quince"))
    done = cli("offloading", "score", session, "--repo", folder, "--out", "out")
    assert done.stdout.startswith("Seen: ") and "25% of the 40 committed lines" in done.stdout
    assert pd.read_csv(tmp_path / "out/tables/commits.csv").columns[:3].tolist() == ["commit", "added", "traced"]
    written = b"".join(path.read_bytes() for path in (tmp_path / "out").rglob("*.*")).lower()
    assert b"quince" not in written and b"compute_" not in written


def test_what_is_no_history(session, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="no folder"):
        score(session, repo=tmp_path / "none")
    with pytest.raises(InputError, match="not a git repository"):
        score(session, repo=tmp_path)
    with pytest.raises(InputError, match="no commits yet"):
        score(session, repo=write_history(tmp_path / "empty", []).folder)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="needs git"):
        score(session, repo=tmp_path)


@given(st.lists(st.text("a\n\x00", max_size=6), max_size=5), st.integers(1, 9))
def test_commits_are_found_wherever_git_s_output_is_cut(records, size):
    text = "\n\x00\x01".join(records)
    assert list(_records(text[start : start + size] for start in range(0, len(text), size))) == (records or [""])
