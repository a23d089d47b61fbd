"""A transcript counts what the person did and kept, once."""

import gc
import json
import shutil
from itertools import count

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.offloading import score
from omni_nb.offloading.data.examples import SESSIONS, WRITERS, Exchange, as_claude_code
from omni_nb.offloading.data.readers import read_file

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
    scores = score(save([line for line in records(cases / "typed_mid_turn.jsonl") if line["type"] != left_out] * times))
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


def test_a_codex_fork(cases, save, tmp_path):
    scores = score(cases / "forked", participants=cases / "who.csv")
    assert scores.people[COUNTS].values.tolist() == [[3, 3]]
    assert scores.steps.query("source == 'rollout-fork.jsonl'")["step"].tolist() == [5, 6]
    assert totals(score(cases / "forked", corrections=scores.steps)) == totals(scores)
    fork = (cases / "forked/rollout-fork.jsonl").read_text()
    save([fork], "orphans/a.jsonl")
    save([fork.replace("bbbb", "cccc").replace("order", "other").replace("sorting", "mixing")], "orphans/b.jsonl")
    assert totals(score(tmp_path / "orphans"))[:2] == [4, 4]


@pytest.mark.parametrize("tool", WRITERS)
def test_forks_share_their_history_in_every_format(save, tmp_path, tool):
    shared = SESSIONS["delegates"]
    ends = [Exchange(f"Add {name}", "Added.", (("edit", name, CODE.replace("line", name)),)) for name in "ab"]
    for number, end in enumerate(ends):
        save(WRITERS[tool]([*shared, end]), f"forks/{number}.txt")
    assert totals(score(tmp_path / "forks")) == totals(score(save(WRITERS[tool]([*shared, *ends]))))
    two_people = pd.DataFrame({"source": ["0.txt", "1.txt"], "participant": ["p", "q"]})
    assert totals(score(tmp_path / "forks", participants=two_people))[0] == 8
    save(WRITERS[tool]([*shared, ends[1]], day=1), "forks/1.txt")
    assert totals(score(tmp_path / "forks"))[0] == 8


def test_a_chatgpt_branch_in_a_new_chat(save):
    def chat(name, *texts):
        roles = ["user", "assistant"] * 2
        messages = [
            {"id": text, "author": {"role": role}, "content": {"parts": [text]}}
            for role, text in zip(roles, texts, strict=True)
        ]
        return {"id": name, "mapping": {str(n): {"parent": str(n - 1), "message": m} for n, m in enumerate(messages)}}

    assert totals(score(save([[chat("x", *"abcd"), chat("y", *"abef")]])))[0] == 3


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
    assert round(score(cases / "rewound.jsonl").score, 3) == 0.413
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
    assert round(score(save([*records(cases / "reset.jsonl"), failure])).score, 3) == 0.896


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


def test_a_cut_line_gives_a_range_and_no_score(cases, tmp_path):
    scores = score(cases / "cut_line.jsonl")
    assert np.isnan(scores.score) and scores.table["low"].item() < 0.931 < scores.table["high"].item()
    assert scores.sensitivity["score"].isna().all() and "no single figure" in scores.answer[0]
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
    assert "share of recorded steps" in scores.answer[0] and "of the code" not in scores.answer[0]
    assert scores.table["ai_code_share"].isna().all()
    assert set(score(examples / "example_asks.md").steps["use"].dropna()) == {"unlabelled"}
    assert score(save(["actor,characters", "human,100", "ai,300"])).table["ai_code_share"].item() == 0.75


def test_there_is_no_total_over_several_formats(examples, tmp_path):
    scores = score(examples)
    scores.save(tmp_path / "out")
    metrics = json.loads((tmp_path / "out/results.json").read_text())["metrics"]
    assert np.isnan(scores.score) and sum(name.endswith(".score") for name in metrics) == 3


def test_each_file_in_a_folder_is_scored_or_listed(examples, save):
    for day, name in zip(count(5), ["no_suffix", "old.jsonl.bak", "session.log", "odd.dat", ".git/a.jsonl"]):
        save(as_claude_code(SESSIONS["asks"], day), f"examples/{name}")
    (examples / "linked").symlink_to(examples.parent)
    scores = score(examples)
    assert len(scores.table) == 6 and sorted(scores.skipped["source"]) == [".git", "linked", "odd.dat"]


def test_corrections_of_the_first_release_still_fit(root, cases, tmp_path):
    (project := tmp_path / "logs/-home-ada-shop").mkdir(parents=True)
    for name in ("typed_mid_turn", "teammate", "rewound"):
        shutil.copy(cases / f"{name}.jsonl", project)
    steps = score(tmp_path / "logs", corrections=root / "tests/formats/corrections-1/steps.csv").steps
    assert steps.query("counted_by == 'user'")[["step", "place", "counterfactual_steps"]].values.tolist() == [
        [4, 10, 7]
    ]


def test_the_user_s_columns_come_back_digit_for_digit(save, tmp_path):
    path = save(["source,actor,counterfactual_steps", "a,ai,2", "b,ai,3", "c,ai,4"], "steps.csv")
    header = "source,participant,student,code,card,weight,quiz,note"
    rows = ["p,20231001,007,12345678901234567891,71.2345678,1,1.192", "q,20231002,010,5,3.50,2,n/k"]
    who = save(
        [header, f"steps.csv#a,{rows[0]}", f"steps.csv#b,{rows[1]}", f"steps.csv#c,{rows[1]}".replace(",2,", ",5,")]
    )
    scores = score(path, participants=who)
    scores.save(tmp_path / "out")
    people = pd.read_csv(tmp_path / "out/tables/people.csv", dtype=str)[header.split(",")[1:]]
    assert people.agg(",".join, axis=1).tolist() == [rows[0], rows[1].replace(",2,", ",3.5,")]
    assert scores.people["quiz"].tolist() == [1, 3.5] and scores.people["code"].tolist() == ["007", "010"]
    shuffled = pd.read_csv(who, dtype=str).iloc[::-1].set_axis([7, 7, 0])
    assert score(path, participants=shuffled).people.equals(scores.people)


def test_a_long_file_sets_off_no_search_for_garbage(save):
    path = save(["Ask Copilot | Status: success"] * 20_000)
    before = sum(generation["collections"] for generation in gc.get_stats())
    read_file(path)
    assert sum(generation["collections"] for generation in gc.get_stats()) - before < 5 and gc.isenabled()
