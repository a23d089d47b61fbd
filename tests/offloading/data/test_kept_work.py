"""A transcript counts what the person did and kept, once."""

import gc
import json
import shutil

import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.offloading import score
from omni_nb.offloading.data.readers import read_file
from omni_nb.offloading.data.writers import WRITERS, Exchange

CODE = "\n".join(f"line_{n:02} = compute({n:02}) + 1000" for n in range(10))
COUNTS = ["prompts", "tool_calls"]


def records(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def totals(scores):
    kept = scores.table[scores.table["duplicate_of"].isna()]
    return kept[[*COUNTS, "observed_steps", "counterfactual_steps"]].sum().round(2).tolist()


def queue(operation, content=None):
    return {"type": "queue-operation", "operation": operation} | ({"content": content} if content else {})


def user(content, **more):
    return {"type": "user", "message": {"role": "user", "content": content}} | more


def call(identifier, name, **arguments):
    block = {"type": "tool_use", "id": identifier, "name": name, "input": arguments}
    return {"type": "assistant", "message": {"content": [block]}}


def result(identifier, **block):
    return user([{"type": "tool_result", "tool_use_id": identifier} | block])


def codex(kind="response_item", **payload):
    return {"timestamp": "2026-09-03T10:00:00Z", "type": kind, "payload": payload}


@pytest.mark.parametrize("left_out", ["nothing", "attachment", "queue-operation"])
@pytest.mark.parametrize("times", [1, 2])
def test_prompts_typed_in_mid_turn(cases, save, left_out, times):
    lines = [line for line in records(cases / "typed_mid_turn.jsonl") if line["type"] != left_out]
    scores = score(save(lines * times), step_size=28)
    assert totals(scores)[:2] == [3, 3] and round(scores.score, 3) == 0.860


def attachment(text, **more):
    return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": text} | more}


@pytest.mark.parametrize(
    ("lines", "prompts"),
    [
        ([queue("enqueue", "More"), queue("dequeue"), user("More")], 1),
        ([queue("enqueue", "More"), queue("popAll", "More"), queue("remove")], 0),
        ([queue("enqueue", "More")], 0),
        ([queue("enqueue", "More"), queue("enqueue", "Again"), queue("remove"), queue("remove")], 2),
        ([queue("enqueue", "More"), attachment([{"type": "text", "text": "More"}]), queue("remove")], 1),
        ([queue("enqueue", "More"), queue("remove"), call("c", "Read"), attachment("More")], 1),
        ([queue("enqueue", "More"), queue("remove"), user("More")], 1),
        ([queue("enqueue", "/cost"), queue("remove")], 0),
        ([queue("enqueue", "<task-notification>Done</task-notification>"), queue("remove")], 0),
        ([queue("enqueue", "Done"), queue("remove"), attachment("Done", commandMode="task-notification")], 0),
        ([queue("enqueue", "Hello"), queue("remove"), attachment("Hello", origin={"kind": "peer"})], 0),
    ],
)
def test_the_queue(save, lines, prompts):
    assert totals(score(save([user("Go"), call("a", "Read"), *lines, call("b", "Read")])))[0] == 1 + prompts


def test_a_packed_rollout(cases, tmp_path):
    who = pd.DataFrame({"source": ["*.jsonl"], "participant": "p"})
    scores = score(cases / "aged", participants=who)
    assert scores.table[COUNTS].values.tolist() == [[2, 2], [1, 1]] and scores.people["sources"].item() == 2
    (tmp_path / "cut.zst").write_bytes(next((cases / "aged").glob("*.zst")).read_bytes()[:-20])
    with pytest.raises(InputError, match="damaged archive"):
        score(tmp_path / "cut.zst")


def test_teammates(cases, save, tmp_path):
    assert totals(score(cases / "teammate.jsonl"))[:2] == [1, 1]
    save([line | {"teamName": "t"} for line in records(cases / "teammate.jsonl")], "team/lead.jsonl")
    task = user('<teammate-message teammate_id="lead">Test it</teammate-message>', teamName="t", sessionId="other")
    save([task, call("x", "Bash", command="pytest")], "team/tester.jsonl")
    assert score(tmp_path / "team").table[COUNTS].values.tolist() == [[1, 2]]


def test_a_sub_agent_s_calls_count_once_wherever_they_are_saved(cases, save, tmp_path):
    search = call("b", "Grep")
    wrapped = {"type": "progress", "data": {"type": "agent_progress", "message": search}}
    save([user("Go", sessionId="s"), call("a", "Task"), wrapped, wrapped], "claude/s.jsonl")
    assert totals(score(tmp_path / "claude"))[:2] == [1, 2]
    helper = [line | {"isSidechain": True, "sessionId": "s"} for line in (search, call("c", "Read"))]
    save(helper, "claude/s/subagents/agent-1.jsonl")
    assert totals(score(tmp_path / "claude"))[:2] == [1, 3]

    shutil.copytree(cases / "forked", tmp_path / "codex", ignore=shutil.ignore_patterns("*fork.jsonl"))
    child = records(cases / "forked/rollout-fork.jsonl")
    child[0]["payload"]["source"] = {"subagent": {"thread_spawn": {"parent_thread_id": "aaaa"}}}
    save(child, "codex/child.jsonl")
    assert score(tmp_path / "codex").table[COUNTS].values.tolist() == [[2, 3]]


def test_a_rewound_turn_does_not_count(cases, save):
    assert round(score(cases / "rewound.jsonl", step_size=28).score, 3) == 0.413
    lines = records(cases / "rewound.jsonl")
    assert totals(score(save([*lines[:8], lines[8] | {"parentUuid": None}, *lines[9:]])))[:2] == [1, 1]
    back = user("The first was better", uuid="z", parentUuid="s1-7")
    assert totals(score(save([*lines, back])))[3] == totals(score(save(lines[:8])))[3] + 1
    lines[9]["message"]["content"][0]["input"] = lines[5]["message"]["content"][0]["input"]  # it writes the same again
    assert totals(score(save(lines))) == totals(score(save(lines[:8])))
    boundary = {"type": "system", "subtype": "compact_boundary", "uuid": "c", "parentUuid": None}
    summary = user("This session is being continued from a previous conversation", sessionId="s1")
    for compaction in (boundary, summary | {"uuid": "c", "parentUuid": None}):
        assert totals(score(save([*lines[:8], compaction, lines[8] | {"parentUuid": "c"}])))[0] == 3


def test_a_codex_rollback(cases, save):
    lines = records(cases / "forked/rollout-parent.jsonl")
    rollback = codex("event_msg", type="thread_rolled_back", num_turns=1)
    assert totals(score(save([*lines, rollback]))) == totals(score(save(lines[:8])))


def test_a_restored_edit_saves_nothing(cases, save):
    scores = score(cases / "reset.jsonl")
    assert scores.score == 0 and scores.steps["use"][1] == "reject"
    failure = user("<bash-stdout></bash-stdout><bash-stderr>fatal: not a git repository</bash-stderr>")
    assert round(score(save([*records(cases / "reset.jsonl"), failure]), step_size=28).score, 3) == 0.896


@pytest.mark.parametrize("tool", WRITERS)
@pytest.mark.parametrize(
    ("command", "kept"),
    [
        *((each, "b") for each in ("git restore src/a.py", "git checkout -- src", "cd src && rm a.py")),
        *((each, "") for each in ("git reset --hard", "git checkout .", "git stash && git stash drop")),
        *((each, "") for each in ("git commit -am x && git reset --hard HEAD~1", "git commit -am x; git revert HEAD")),
        *((each, "ab") for each in ("git restore --staged .", "git checkout src", "git stash; git stash pop")),
        *((each, "ab") for each in ("git add . && git restore .", "git commit -am 'x; rm b.py'; git reset --hard")),
        *((each, "ab") for each in ("git restore a.pyc", "cp b.py c.py && rm b.py", "echo git reset --hard")),
    ],
)
def test_commands_that_throw_work_away(save, tool, command, kept):
    edits = (("edit", "src/a.py", CODE), ("edit", "b.py", CODE.upper()))
    sessions = [[Exchange("Go", "Done.", edits), Exchange(command)]]
    if tool != "specstory":
        sessions.append([Exchange("Go", "Done.", (*edits, ("run", command, "")))])
    for session in sessions:
        (workflow,) = read_file(save(WRITERS[tool](session)))
        fates = [action.fate for action in workflow.steps[1].actions[:2]]
        assert fates == ["kept" if name in kept else "undone" for name in "ab"]


def test_git_spares_a_new_file_and_a_file_elsewhere(save):
    lines = [user("Go", cwd="/shop"), call("a", "Write", file_path="/shop/new.py", content=CODE)]
    lines += [result("a") | {"toolUseResult": {"type": "create", "filePath": "/shop/new.py"}}]
    lines += [call("b", "Edit", file_path="/notes/plan.md", new_string="x"), result("b")]
    for command, fates in {"git reset --hard": ["kept", "kept"], "git clean -fd": ["undone", "kept"]}.items():
        (workflow,) = read_file(save([*lines, user(f"<bash-input>{command}</bash-input>")]))
        assert [action.fate for action in workflow.steps[1].actions] == fates


def test_a_restore_reaches_a_sub_agent_s_edits_and_a_fork_s_parent(cases, save, tmp_path):
    prompt, edit, done, reply, restore = records(cases / "reset.jsonl")
    helper = [line | {"isSidechain": True} for line in (edit, done)]
    save(helper, "agents/s1/subagents/agent-1.jsonl")
    for time, is_undone in {"2026-09-01T10:04:00Z": True, "2026-09-01T10:00:30Z": False}.items():
        save([prompt, reply, restore | {"timestamp": time}], "agents/s1.jsonl")
        assert (score(tmp_path / "agents").score == 0) == is_undone
    save([prompt, edit, done, reply, *[user(f"More {n}", uuid=str(n)) for n in range(3)]], "forks/a.jsonl")
    save([prompt, edit, done, reply, restore], "forks/b.jsonl")
    assert score(tmp_path / "forks").score == 0


def test_a_long_file_sets_off_no_search_for_garbage(save):
    path = save(["Ask Copilot | Status: success"] * 20_000)
    before = sum(generation["collections"] for generation in gc.get_stats())
    read_file(path)
    assert sum(generation["collections"] for generation in gc.get_stats()) - before < 5 and gc.isenabled()
