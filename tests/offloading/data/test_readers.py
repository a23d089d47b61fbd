"""Each reader, on real files and on every quirk that we know of."""

import gzip
import json
import zipfile

import pytest

from omni_nb import InputError
from omni_nb.core.io.sheets import open_sheet
from omni_nb.offloading import score
from omni_nb.offloading.data import cups, public
from omni_nb.offloading.data.readers import read_file
from omni_nb.offloading.method import offline

CODE = "\n".join(f"line_{n:02} = compute({n:02}) + 1000" for n in range(10))  # 10 lines of 29 characters
COUNTS = {
    "claude_code/pomodoro.jsonl": (3, 37),
    "claude_code/review_rejected_edit.jsonl": (4, 15),
    "claude_code/compacted.jsonl": (2, 10),
    "codex/pomodoro.jsonl": (3, 18),
    "specstory/cursor_2025_01.md": (6, 0),
    "specstory/cursor_agent_2025_11.md": (1, 23),
    "specstory/copilot_2025_10.md": (20, 0),
    "specstory/claude_code_2026_03.md": (1, 7),
    "aider/undo.md": (4, 3),
    "aider/failed_edit.md": (4, 5),
    "aider/three_chats.md": (5, 3),
    "chatgpt/branches.json": (3, 0),
    "chatgpt/coding.json": (2, 0),
}


def counts(path):
    return tuple(score(path).table[["prompts", "tool_calls"]].sum())


def actions(path):
    steps = [step for workflow in read_file(path) for step in workflow.steps]
    return [(action.kind, action.characters, action.fate) for step in steps for action in step.actions]


def user(content, **more):
    return {"type": "user", "message": {"role": "user", "content": content}} | more


def call(identifier, name, **arguments):
    block = {"type": "tool_use", "id": identifier, "name": name, "input": arguments}
    return {"type": "assistant", "message": {"id": "one reply", "content": [block]}}


def result(identifier, **block):
    return user([{"type": "tool_result", "tool_use_id": identifier} | block])


def item(**payload):
    return {"type": "response_item", "payload": payload}


def said(role, *texts):
    return item(type="message", role=role, content=[{"type": "input_text", "text": text} for text in texts])


def conversation(*messages, **more):
    nodes = {
        str(n): {"parent": str(n - 1), "message": {"author": {"role": role}, "content": {"parts": [text]}} | extra}
        for n, (role, text, extra) in enumerate(messages)
    }
    return {"mapping": nodes, "current_node": str(len(messages) - 1)} | more


CHAT = conversation(("user", "Write it", {}), ("assistant", f"```py\n{CODE}\n```", {}))


@pytest.mark.parametrize("name", COUNTS)
def test_real_transcripts_give_the_known_counts_however_they_are_saved(name, real, tmp_path):
    path = real / "transcripts" / name
    row, text = score(path).table.iloc[0], path.read_text(encoding="utf-8-sig")
    assert (row["prompts"], row["tool_calls"], row["skipped_lines"]) == (*COUNTS[name], 0)
    assert 0 <= row["low"] <= row["high"] < 1
    assert row["low"] <= row["score"] <= row["high"] or "copilot" in name  # whose edits were not saved
    for data in (text.replace("\n", "\r\n").encode("utf-8-sig"), text.encode("utf-16"), gzip.compress(text.encode())):
        (tmp_path / "copy").write_bytes(data)
        assert score(tmp_path / "copy").table["counterfactual_steps"].item() == row["counterfactual_steps"]
    if name.endswith("jsonl"):
        (tmp_path / "copy").write_text(2 * (text.rstrip() + "\n"), encoding="utf-8")
        assert counts(tmp_path / "copy") == COUNTS[name] and score(tmp_path / "copy").score == row["score"]


def test_real_refusals_failures_and_undoing(real):
    def lost(name):
        return [fate for kind, _, fate in actions(real / "transcripts" / name) if kind == "edit" and fate != "kept"]

    assert lost("claude_code/review_rejected_edit.jsonl") == ["failed", "refused"]
    assert lost("specstory/claude_code_2026_03.md") == ["refused"]
    assert lost("codex/pomodoro.jsonl") == ["failed"]
    assert lost("aider/three_chats.md") == ["undone"]
    assert lost("aider/failed_edit.md") == ["failed"]  # its /undo took back only the linter's commit
    assert score(real / "transcripts/codex/record_shapes_2026.jsonl").table["skipped_lines"].item() == 0


def test_cups_gives_the_published_shares_and_our_step_size(real):
    events = cups.cups_events(open_sheet(real / "cups/events.csv", "events"))
    assert cups.time_shares(events).round(2).to_dict() == public.CUPS_PUBLISHED
    sizes = cups.step_sizes(events).quantile([0.1, 0.5, 0.9]).round().tolist()
    assert sizes == [offline.FINE, offline.STEP_SIZE, offline.COARSE]
    people = score(real / "cups/events.csv").people
    assert (len(people), people["observed_steps"].sum(), people["observed_steps"].median()) == (21, 1027, 42)
    assert len(actions(real / "cups/events.csv")) == 386


def test_claude_non_prompts(save):
    lines = [
        {"type": "summary", "leafUuid": "x"},
        user("Caveat", isMeta=True),
        user("Earlier, we...", isCompactSummary=True),
        user("A task finished", origin={"kind": "task-notification"}),
        user("Search for it", isSidechain=True),
        *map(user, ["<command-name>/exit</command-name>", "<local-command-stdout>x", "<bash-stdout></bash-stdout>"]),
        user([{"type": "text", "text": "<ide_opened_file>a.py</ide_opened_file>"}]),
        user([{"type": "text", "text": "[Request interrupted by user]"}]),
        user("<bash-input>ls</bash-input>"),
        user([{"type": "text", "text": "<ide_selection>x</ide_selection>"}, {"type": "text", "text": "Fix it"}]),
        user([{"type": "image"}], origin={"kind": "human"}),
        user("<div> is broken \ud83d"),
    ]
    row = score(save(lines)).table.iloc[0]
    assert (row["prompts"], row["observed_steps"], row["score"], row["skipped_lines"]) == (3, 4, 0, 0)


def test_claude_outcomes(save):
    refusal = [{"type": "text", "text": "The user doesn't want to proceed with this tool use."}]
    lines = [user("Go"), call("a", "Write", file_path="a", content=CODE), result("a", content=refusal, is_error=True)]
    lines += [call("b", "Write", file_path="a", content=CODE), result("b")]
    lines += [call("c", "Write", file_path="a", content=f"{CODE}\nmore = 1"), result("c", content="Done")]
    lines += [call("d", "Bash", command="pytest"), result("d", content="Exit code 1", is_error=True)]
    lines += [
        call("e", "MultiEdit", file_path="b", edits=[{"old_string": "a", "new_string": "a\nbb"}] * 2),
        result("e"),
    ]
    lines += [call("f", "Bash", command=f"cat > c.py <<'END'\n{CODE}\nEND"), result("f")]
    lines += [call("g", "Write", file_path="old", content=CODE)]
    lines += [result("g") | {"toolUseResult": {"structuredPatch": [{"lines": [" same", "-old", "+new"]}]}}]
    lines += [call("h", "Edit", file_path="d", old_string="", new_string="x"), user("[Request interrupted by user]")]
    assert actions(save(lines)) == [
        *[("edit", 290, "refused"), ("edit", 290, "kept"), ("edit", 9, "kept"), ("command", 0, "kept")],
        *[("edit", 6, "kept"), ("edit", 290, "kept"), ("edit", 4, "kept"), ("edit", 2, "refused")],
    ]


def test_a_slash_command_that_sets_the_ai_to_work_is_a_step_but_no_prompt(save):
    lines = [user("Hi"), call("a", "Read"), user("<command-name>/review</command-name>"), call("b", "Read")]
    scores = score(save(lines))
    assert scores.steps["actor"].tolist() == ["human", "ai", "human", "ai"] and scores.table["prompts"].item() == 1


def test_damaged_lines_are_counted_and_a_record_glued_to_one_is_saved(save):
    whole = {"parentUuid": None} | user("Second")
    lines = ['{"type": "assis', user("First"), '{"parentUuid":"x","mess' + json.dumps(whole), "", "[1]"]
    scores = score(save([*lines, {"type": "brand-new"}, {"type": "assistant", "message": 3}]))
    assert scores.table[["prompts", "skipped_lines"]].values.tolist() == [[2, 5]]
    assert "skipped: 4, from line 1" in repr(scores)


def test_subagents_join_their_parent(save, tmp_path):
    def at(minute, record, **more):
        return record | {"sessionId": "s", "timestamp": f"2026-01-01T10:0{minute}:00Z"} | more

    save([at(0, user("A")), at(1, call("a", "Task")), at(4, user("B")), at(5, call("b", "Read"))], "p/s.jsonl")
    helper = [at(2, user("Search"), isSidechain=True), at(3, call("c", "Grep"), isSidechain=True)]
    alone = save(helper, "p/s/subagents/agent-1.jsonl")
    scores = score(tmp_path / "p")
    assert scores.table[["source", "prompts", "tool_calls"]].values.tolist() == [["s.jsonl", 2, 3]]
    assert scores.steps["counterfactual_steps"].tolist() == [1, 2, 1, 2]
    with pytest.raises(InputError, match="sub-agent"):
        score(alone)


@pytest.mark.parametrize("wrapped", [True, False])
def test_codex_quirks(save, wrapped):
    patch = "*** Begin Patch\n*** Add File: a\n+" + CODE.replace("\n", "\n+") + "\n*** End Patch"
    injected = ["<environment_context>x</environment_context>", "# AGENTS.md instructions for x", "<skill>x</skill>"]
    lines = [
        said("developer", "Rules"),
        said("user", *injected),
        said("user", "<recommended_plugins>"),
        said("user", "yes"),
    ]
    lines += [
        item(
            type="function_call", call_id="a", name="shell", arguments=json.dumps({"command": ["apply_patch", patch]})
        ),
        item(type="function_call_output", call_id="a", output=json.dumps({"output": "", "metadata": {"exit_code": 1}})),
        item(type="custom_tool_call", call_id="b", name="apply_patch", input=patch),
        item(type="custom_tool_call_output", call_id="b", output=[{"type": "input_text", "text": "Success."}]),
        item(type="function_call", call_id="c", name="exec_command", arguments='{"cmd": "rm a"}'),
        item(type="function_call_output", call_id="c", output={"text": "exec command rejected by user"}),
        item(type="local_shell_call", call_id="d", action={"command": ["ls"]}),
        item(type="function_call_output", call_id="d", output="a"),
        item(type="web_search_call", action={"query": "x"}),
        said("user", "<turn_aborted>"),
        said("user", "<user_shell_command>ls</user_shell_command>"),
        said("user", "yes"),
    ]
    events = [{"type": "user_message", "message": "yes"}, {"type": "item_completed", "item": {"type": "UserMessage"}}]
    events = [{"type": "event_msg", "payload": event} for event in events]
    path = save(lines + events if wrapped else [line["payload"] for line in lines])
    assert counts(path) == (2, 5)
    assert [fate for *_, fate in actions(path)] == ["failed", "kept", "refused", "kept", "kept"]
    assert actions(path)[1] == ("edit", 290, "kept")
    assert (
        score(save([*lines, {"type": "event_msg", "payload": {"type": "undo_completed", "success": True}}])).score == 0
    )


QUOTED = ["_**User (2025-01-01 10:00Z)**_", "Quoted", "---", "_**Agent (x)**_"]
TOOL = ['<tool-use data-tool-type="read" data-tool-name="Read"><details>', "```text", "```", "</details></tool-use>"]


@pytest.mark.parametrize(
    ("reply", "calls"),
    [
        (["---", "A rule, not a turn", "---"], 0),
        ([*TOOL[:2], *QUOTED, *TOOL, *QUOTED, *TOOL[2:]], 1),
        ([*TOOL[:2], *QUOTED, *TOOL[:2], *TOOL[2:]], 1),  # the quotation is cut off
        ([TOOL[0], "````text", *TOOL[2:], *QUOTED, "````", TOOL[3]], 1),
        (["```markdown", *QUOTED, "```python", "x", "```", *QUOTED, "```"], 0),
        (["````", "_**User (2027-01-01 10:00Z)**_", *TOOL, "````"], 0),
        (["```python", "cut_off("], 0),
        (TOOL[:2], 1),
        (["<think><details>", *QUOTED, "</details></think>"], 0),
        (["_**User - sidechain (2026-01-01 10:00:30-0500)**_", "Search", "_**Agent - sidechain (x)**_", *TOOL], 1),
    ],
)
def test_specstory_quotations_and_broken_blocks(save, reply, calls):
    lines = ["_**User (2026-01-01 10:00Z)**_", "First", "---", "_**Agent (model x, mode Agent)**_", *reply, "---"]
    lines += ["_**User (2026-01-01 10:01Z)**_", "```", "pasted", "```", "---", "_**Assistant**_", "```py", "x", "```"]
    assert counts(save(lines)) == (2, calls)


def test_specstory_unescapes_diffs(save):
    edit = [
        '<tool-use data-tool-type="write" data-tool-name="x">',
        "```diff",
        "+a = &quot;b&quot;",
        "```",
        "</tool-use>",
    ]
    assert actions(save(["_**User**_", "Go", "_**Agent**_", *edit])) == [("edit", 8, "kept")]


def test_aider_quirks(save):
    block = ["a.py", "```", "<<<<<<< SEARCH", "=======", "> quoted", "#### Heading", ">>>>>>> REPLACE", "```"]
    lines = ["the end of a reply", "> Tokens: 1  ", "", "# aider chat started at 2024-01-01 10:00:00", ""]
    lines += ["#### one prompt  ", "#### on two lines  ", "", "#### A heading", *block, "> Applied edit to a.py  "]
    lines += ["> Commit abc1234 x  ", "", "#### # Fix any errors below, if possible.  ", "", "b.py", "```", CODE, "```"]
    lines += ["> Applied edit to b.py  ", "", "#### <blank>  ", "", "#### /run ls  ", "", "#### /ask why  ", ""]
    lines += ["####  why  ", "", "Because.", "", "#### why  ", "", "# aider chat started at 2024-01-02 10:00:00", ""]
    lines += ["#### again  ", "", *block, "> Applied edit to a.py  ", "> Commit def5678 x  ", "", "#### /undo  "]
    path = save([*lines, "> The last commit was not made by aider in this chat session.  "], "history.md")
    table = score(path).table.set_index("source")
    assert table.loc["history.md#1", ["prompts", "tool_calls", "observed_steps"]].tolist() == [3, 2, 6]
    assert actions(path) == [("edit", 22, "kept"), ("edit", 290, "kept"), ("edit", 22, "kept")]
    assert actions(save(lines))[-1] == ("edit", 22, "undone")


@pytest.mark.parametrize(
    "reply",
    [
        ["app.py", "```", CODE, "```", "> Skipping edits to app.py  "],
        ["```diff", "--- app.py", "+++ app.py", "+x = 1", "```", "> UnifiedDiffNoMatch: hunk failed to apply!  "],
        ["Do this:", "```", CODE, "```", "> Edit the files? (Y)es/(N)o [Yes]: n  "],
    ],
)
def test_aider_s_unconfirmed_edits_save_nothing(save, reply):
    assert score(save(["#### go  ", "", *reply])).score == 0
    other = ["my_app.py", "```", "y = 2", "```", "> Applied edit to my_app.py  "]
    assert [
        size for _, size, fate in actions(save(["#### go  ", "", *reply[:-1], *other, reply[-1]])) if fate == "kept"
    ] == [6]


@pytest.mark.parametrize(
    "output",
    [
        *({"output": "No", "metadata": {"exit_code": 1}}, {"success": False}, "aborted", "Script failed"),
        *("Chunk ID: 1\nWall time: 0\nProcess exited with code 1", "patch rejected: writing outside of the project"),
    ],
)
def test_codex_patches_that_did_not_apply(save, output):
    script = 'const a = 1;\nawait patch("*** Begin Patch\\n*** Add File: a\\n+x = 1\\n*** End Patch")'
    lines = [said("user", "Go"), item(type="custom_tool_call", call_id="a", name="exec", input=script)]
    assert actions(save(lines)) == [("edit", 6, "kept")]
    assert score(save([*lines, item(type="custom_tool_call_output", call_id="a", output=output)])).score == 0
    deletion = item(
        type="custom_tool_call", call_id="b", name="apply_patch", input="*** Begin Patch\n*** Delete File: a"
    )
    assert score(save([*lines, deletion])).score == 0


def test_work_that_is_shown_and_refused_or_reversed_saves_nothing(save):
    shown = {"type": "assistant", "message": {"content": f"```\n{CODE}\n```"}}
    refusal = result("a", is_error=True, content="Claude requested permissions, but you haven't granted it yet.")
    assert score(save([user("Go"), shown, call("a", "Write", file_path="a", content=CODE), refusal])).score == 0
    forth = call("a", "Edit", file_path="a", old_string="top", new_string=f"top\n{CODE}")
    back = call("b", "Edit", file_path="a", old_string=f"{CODE}\nend", new_string="end")
    assert score(save([user("Go"), forth, user("Remove it"), back])).score == 0


def test_files_written_by_a_command_whose_tests_fail_and_on_a_canvas(save):
    command = f"cat > a <<A\nx = 1\nA\ncat <<'B' > b\n{CODE}\nB\npytest"
    path = save([user("Go"), call("a", "Bash", command=command), result("a", is_error=True, content="Exit code 1")])
    assert actions(path) == [("edit", 6, "kept"), ("edit", 290, "kept")] and counts(path) == (1, 1)
    canvas = ("assistant", json.dumps({"content": CODE}), {"recipient": "canmore.create_textdoc"})
    assert actions(save([[conversation(("user", "Go", {}), canvas)]])) == [("edit", 290, "kept")]


def test_one_lost_fence_loses_no_reply_s_prompt(real, save):
    lines = (real / "transcripts/specstory/cursor_2025_01.md").read_text(encoding="utf-8").split("\n")
    for lost in (28, 100, 172, 251, 337, 368, 426):  # each closes a block of a reply
        assert lines[lost - 1] == "```" and counts(save(lines[: lost - 1] + lines[lost:])) == (6, 0)


def test_chatgpt_quirks(save):
    chat = conversation(
        ("user", "About me", {"metadata": {"is_visually_hidden_from_conversation": True}}),
        ("user", "", {"content": {"content_type": "user_editable_context"}}),
        ("user", {"asset_pointer": "image"}, {"create_time": None}),
        ("assistant", "", {"content": {"content_type": "thoughts"}}),
        ("assistant", "", {"recipient": "python", "content": {"content_type": "code", "text": "1 + 1"}}),
        ("tool", "2", {}),
        ("assistant", "Two.", {"recipient": "all"}),
    )
    assert counts(save([[chat]])) == counts(save([{"conversations": [chat]}])) == counts(save([chat])) == (1, 1)
    assert counts(save([[{"mapping": chat["mapping"]}]])) == (1, 1)
    chat["mapping"]["0"]["parent"] = "6"  # a cycle
    scores = score(save([[chat, {"title": "no mapping"}, 7, CHAT]]))
    assert scores.table["source"].tolist() == ["transcript#1", "transcript#4"] and len(scores.skipped) == 2


def test_a_split_zip_a_long_export_and_a_cut_one(save, tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x/conversations-000.json", json.dumps([CHAT] * 3000))
        archive.writestr("x/conversations-001.json", json.dumps([CHAT]))
        archive.writestr("x/user.json", "{}")
    assert counts(tmp_path / "export.zip") == (3001, 0)
    cut = score(save([json.dumps([CHAT] * 3)[:-40]]))
    assert len(cut.table) == 2 and "damaged" in cut.skipped["reason"].item()


def test_chat_code_counts_once_and_comes_back_as_reuse(save):
    again = ("assistant", f"```py\n// ... existing code ...\n{CODE}\nmore = 1\n```\n```output\n42\n```", {})
    chat = conversation(
        ("user", "Go", {}), ("assistant", f"```\n{CODE}\n```", {}), ("user", f"Extend:\n{CODE}", {}), again
    )
    assert actions(path := save([[chat]])) == [("snippet", 290, "kept"), ("snippet", 9, "kept")]
    seen, guessed = score(path).steps.query("actor == 'ai'").itertuples()
    assert seen.use == "reuse" and seen.low > 1
    assert guessed.use == "reuse" and guessed.reuse_chance > 0.5 and guessed.low == 1


def test_the_authors_files(save):
    content = {
        "data": [{"steps": [], "block_tree": ""}],
        "total_steps": 31,
        "workflow": [f"Step {n} | Status: success" for n in range(10)],
        "matched_workflow_indices": [2, 7, 7],
        "rewrite_map": {"2": ["a", {"b": 1}, 3, "d"], "7": ["x", "y", "z"]},
        "cognitive_annotations": [{"label": {"process_type": name}} for name in ("planning", "control", "feedback")],
        "output_use_annotations": [{"label": {"label": "Reuse"}, "matched_workflow_index": 2}, {"label": None}],
    }
    scores = score(save([json.dumps(content, indent=2)]))
    parts = scores.breakdown.set_index("label")["steps_saved"]
    assert scores.score == 1 / 3 and scores.table[["ai_step_share", "estimator"]].values.tolist() == [[0.2, "given"]]
    assert parts[["planning", "feedback", "reuse", "unlabelled"]].tolist() == [3, 2, 3, 2]
    assert "unparsed" in repr(score(save([content | {"rewrite_map": {"2": ["```json\n["], "7": []}}])))
    with pytest.raises(InputError, match="no counterfactuals"):
        score(save([content | {"rewrite_map": {}, "output_use_only": True}]))
    with pytest.raises(InputError, match="early stage"):
        score(save(content["data"] * 2))
    (goals,) = read_file(save(["Move the cursor | Status: success", "", "Ask ChatGPT | Status: failure"]))
    assert [step.ai for step in goals.steps] == [False, True]


def test_tables_of_steps(save, tmp_path):
    rows = [
        "Our log",
        "Participant;Actor;counterfactual_steps",
        "a;Human;",
        "a;AI;2,5",
        "b;human;1",
        "b;ai;0",
        "b;human;",
    ]
    scores = score(save(rows))
    assert scores.people["score"].tolist() == [1.5 / 3.5, -0.5]
    assert len(score(save(["source,participant,actor", "x,a,human", "x,b,human"])).people) == 2
    scores.steps.to_excel(tmp_path / "steps.xlsx", index=False)
    assert score(tmp_path / "steps.xlsx").table["score"].tolist() == scores.table["score"].tolist()
    for lines, message in [
        (["actor,text", "human,a", "robot,b"], "row 3.*'robot'"),
        (["actor,counterfactual_steps", "ai,-1"], "between 0"),
        (["actor,counterfactual_steps", "ai,many"], "not a number"),
        (["actor,counterfactual_steps", "human,3"], "counts as 1"),
        (["participant,actor", "a,human", ",ai"], "every row"),
        (["actor,k", "ai,3"], "call it counterfactual_steps"),
    ]:
        with pytest.raises(InputError, match=message):
            score(save(lines))


@pytest.mark.parametrize(
    "lines",
    [
        [],
        ["# Notes", "#### Heading"],
        [{"a": 1}],
        ["a,b", "1,2"],
        [user("<command-name>/exit")],
        ["PK\x03\x04"],
        ["[]"],
    ],
)
def test_nothing_recognised_is_an_error(save, lines):
    with pytest.raises(InputError, match="transcript"):
        score(save(lines))


def test_a_specstory_history_written_twice_counts_once(examples, tmp_path):
    once = next(examples.glob("*.md"))
    lines = once.read_text(encoding="utf-8").splitlines(keepends=True)
    (tmp_path / "twice.md").write_text("".join(lines[:12] + lines + lines), encoding="utf-8")
    twice = score(tmp_path / "twice.md")
    assert counts(tmp_path / "twice.md") == counts(once) and twice.score == score(once).score
    assert "written 3 times" in " ".join(twice.warnings)
