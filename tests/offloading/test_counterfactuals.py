"""The three sources of counts, people, and what a report may hold."""

import json
import shutil
import subprocess
import sys
import threading
from inspect import signature

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from omni_nb import InputError, RunError
from omni_nb.cli import offloading as commands
from omni_nb.offloading import LanguageModel, compare, score
from omni_nb.offloading.api.replies import Request
from omni_nb.offloading.data.examples import Exchange, as_claude_code
from omni_nb.offloading.data.redaction import excerpt, redact
from omni_nb.offloading.experiments import bench
from omni_nb.offloading.experiments.validity import invariance, score_lines

AI_STEPS = 8  # in the examples
SECRET = "Zq8xT4" + "mW2vK9"
SECRETS = [
    *(
        f"{prefix}{SECRET * 3}"
        for prefix in ("sk-", "sk-ant-api03-", "ghp_", "hf_", "xoxb-", "AIza", "eyJ", "sk_live_", "")
    ),
    *(
        f"{name}{SECRET}"
        for name in ("DB_PASSWORD=", '"apiKey": "', "--token ", "Bearer ", "my password is ", "secret: ")
    ),
    f"AWS_SECRET_ACCESS_KEY = ab/{SECRET}/cd",
    *(
        form.replace("@", SECRET)
        for form in (
            *(
                'environ["DB_PASSWORD"] = "@"',
                'db_password: str = "@"',
                'PASSWORD      = "@"',
                '{\\"password\\": \\"@\\"}',
            ),
            *("**Password:** @", "<password>@</password>", "define('DB_PASSWORD', '@')", "ENV DB_PASSWORD @"),
            *("set aws_secret_access_key a/@", "Cookie: a=b; id=@", "/maps?key=@", "docker login -u me -p @"),
        )
    ),
    f"postgres://me:{SECRET}@db/x",
    f"curl -u me:{SECRET}",
    f"mysql -u root -p{SECRET}",
    "-----BEGIN RSA " + f"PRIVATE KEY-----\n{SECRET}\n{SECRET}",
]


def everything_in(folder):
    return "".join(
        path.read_text(encoding="utf-8") for path in folder.rglob("*.*") if path.suffix not in (".png", ".pdf")
    )


def test_the_offline_count_by_hand():
    calls = (
        ("read", "a", ""),
        ("edit", "a", "x" * 279),
        ("edit", "b", "y"),
        ("refused", "c", "z" * 999),
        ("run", "ls", ""),
    )
    scores = score_lines({"a": as_claude_code([Exchange("Go", "word " * 30, calls), Exchange("ls")])})
    row, m = scores.table.iloc[0], 2 + (1 + 1 + 10 + 1 + 0 + 1 + 1)
    assert (row["observed_steps"], row["counterfactual_steps"], row["score"]) == (3, m, (m - 3) / m)
    assert row[["counterfactual_low", "counterfactual_high"]].tolist() == pytest.approx(
        [7 + 280 / 62, 7 + 280 / 12], abs=0.01
    )
    assert scores.sensitivity.set_index(["assumption", "value"])["score"]["step_size", 2] == (12 - 3) / 12


CALLS = st.tuples(st.sampled_from(["read", "run", "edit"]), st.just("a.py"), st.text("ab\n ", max_size=80))


@given(st.lists(st.lists(CALLS, max_size=3), min_size=1, max_size=3), st.text("cd\n", min_size=1, max_size=200))
def test_kept_work_raises_the_score_and_refused_work_does_not(turns, code):
    def session(*more):
        return as_claude_code([Exchange("Go", "Done.", (*calls, *more)) for calls in turns])

    scores = score_lines({"a": session(), "b": session(("refused", "b", code)), "c": session(("edit", "b", code))})
    plain, refused, kept = scores.table["score"]
    assert 0 <= plain == refused < kept < 1
    parts = scores.breakdown.groupby(["by", "source"])["part_of_score"].sum()
    assert parts.tolist() == pytest.approx([plain, refused, kept] * 2)


def test_invariance():
    *same, control = invariance(6, seed=1)["largest_change"]
    assert max(same) == 0 < control


def test_one_call_per_step_and_sample_and_a_free_rerun(examples, llm, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-another-server")
    llm.answer = lambda request: {0: 2, 3: 3, 6: 7}[request["seed"]]
    assert f"need {3 * AI_STEPS} calls" in repr(score(examples, model=llm.model(), preview=True)) and not llm.requests
    first = score(examples, model=llm.model())
    steps = first.steps.query("actor == 'ai'")[["counterfactual_steps", "low", "high", "process", "use"]]
    assert steps.drop_duplicates().values.tolist() == [[4, 2, 7, "control", "apply"]]
    assert {request["key"] for request in llm.requests} == {"Bearer none"}
    assert llm.requests[0]["response_format"]["json_schema"]["strict"]
    assert (
        score(examples, model=llm.model(), text=False).table.equals(first.table) and len(llm.requests) == 3 * AI_STEPS
    )
    Request(llm.model(), *(message["content"] for message in llm.requests[0]["messages"]), 0).path.write_text('{"form')
    assert score(examples, model=llm.model()).table.equals(first.table) and len(llm.requests) == 3 * AI_STEPS + 1


def test_calls_are_concurrent(examples, llm):
    together = threading.Barrier(4, timeout=20)
    llm.answer = lambda _: together.wait() + 1
    assert score(examples, model=llm.model(samples=1, concurrency=4)).steps["counterfactual_steps"].max() == 4


@pytest.mark.parametrize(
    "fault",
    [
        *(
            "Sure! Open the file.",
            '{"steps": ["a", ',
            '["a", "b"]',
            '{"steps": [], "process": "control", "use": "apply"}',
        ),
        '{"steps": "a", "process": "control", "use": "apply"}',
        *[
            (429, {}),
            (500, {}),
            (None, None),
            (200, b"<html>"),
            (200, {"choices": []}),
            (200, {"choices": {"a": 1}}),
            (200, {"error": "busy"}),
        ],
    ],
    ids=str,
)
def test_a_fault_is_retried(examples, llm, fault):
    llm.answer = lambda _: fault if len(llm.requests) == 2 else 4
    scores = score(examples, model=llm.model(samples=1, concurrency=1))
    assert set(scores.steps.query("actor == 'ai'")["counterfactual_steps"]) == {4} and len(llm.requests) == AI_STEPS + 1


def test_a_step_with_no_valid_reply_leaves_its_source_unscored(examples, llm, tmp_path):
    llm.answer = lambda request: "No." if "AI:\nThe script is ready" in request["messages"][1]["content"] else 4
    scores = score(examples, model=llm.model(samples=2))
    assert scores.skipped["source"].tolist() == ["example_delegates.jsonl"]
    assert len(scores.table) == 2 and set(scores.table["estimator"]) == {"model mock, prompt v1"}
    scores.save(tmp_path / "out")
    assert pd.read_csv(tmp_path / "out/tables/failures.csv")[["step", "samples_lost"]].values.tolist() == [[2, 2]]
    with pytest.raises(RunError, match="Step 2 .*schema"):
        score(path := examples / "example_delegates.jsonl", model=llm.model(samples=2))
    llm.answer, before = lambda _: 4, len(llm.requests)
    assert score(path, model=llm.model(samples=2)).score == 9 / 15 and len(llm.requests) == before + 2


@pytest.mark.parametrize(
    ("answer", "error", "message"),
    [
        ((401, {}), InputError, "OMNI_NB_API_KEY"),
        ((404, {}), InputError, "no model"),
        ("No.", RunError, "schema"),
        ((503, {}), RunError, "503"),
    ],
)
def test_a_hopeless_server_stops_the_run(examples, llm, answer, error, message):
    llm.answer = lambda _: answer
    with pytest.raises(error, match=message):
        score(examples, model=llm.model(samples=1))


def test_steps_that_always_fail_do_not_stop_a_rerun(save, llm):
    path = save(["source,actor,text", *(f"{n},ai,{'hard' if n % 3 else 'easy'} {n}" for n in range(15))])
    llm.answer = lambda request: "No." if "AI:\nhard" in request["messages"][1]["content"] else 4
    assert score(path, model=llm.model(samples=1)).score == score(path, model=llm.model(samples=1)).score


def test_a_skipped_table_s_cells_stay_out_of_the_report(examples):
    (examples / "bad.csv").write_text(f"actor,n\nhuman,1\nzebra password={SECRET},2\n")
    assert SECRET not in score(examples, text=True).skipped["reason"].item()
    assert "zebra" not in score(examples).skipped["reason"].item()


def test_patterns_stay_below_the_named_folder_and_a_fork_is_no_copy(save, tmp_path):
    for name, code in {"anna_1": "a", "carl_1": "b" * 99}.items():
        save(
            as_claude_code([Exchange("Go", "Done."), Exchange("More", "Done.", (("edit", "a", code),))]),
            f"anna_x/{name}.jsonl",
        )
    scores = score(tmp_path / "anna_x", participants=pd.DataFrame({"source": ["anna_*"], "participant": "anna"}))
    assert scores.people["sources"].item() == 1
    assert score(tmp_path / "anna_x").table["duplicate_of"].isna().all()


def test_a_server_without_structured_output(examples, llm):
    llm.answer = lambda request: (
        (400, {"error": {"message": "No response_format"}}) if "response_format" in request else 4
    )
    assert len(score(examples, model=llm.model(samples=1, concurrency=1)).table) == 3
    assert len(llm.requests) == AI_STEPS + 2 and "seed" in llm.requests[-1]


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_reply_of_each_format_still_serves(root, version):
    model = LanguageModel("http://127.0.0.1:1/v1", "example", cache=root / f"tests/formats/replies-{version}")
    assert Request(model, "Instructions", "A step", 0).cached() == (("Read", "Write"), "execution", "reuse")


def test_given_and_corrected_counts_cost_no_call(save, llm):
    path = save(["actor,counterfactual_steps,text", "ai,7,a", "ai,,b", "ai,,c"])
    edited = pd.DataFrame({"source": ["transcript"], "step": 2, "Counterfactual Steps": 9})
    steps = score(path, model=llm.model(samples=1), corrections=edited).steps
    assert steps["counterfactual_steps"].tolist() == [7, 9, 4] and len(llm.requests) == 1


def test_corrections_make_a_round_trip(examples, tmp_path):
    first = score(examples, text=True)
    first.save(tmp_path / "out")
    unedited = score(examples, corrections=tmp_path / "out/tables/steps.csv", step_size=50)
    assert unedited.table.equals(score(examples, step_size=50).table)
    edited = pd.read_csv(tmp_path / "out/tables/steps.csv")
    edited.loc[1, ["counterfactual_steps", "use"]] = 12, "apply"
    edited.loc[3, ["actor"]] = "human"  # its count is left as it was
    edited.loc[1.5, ["source", "actor", "text"]] = "example_asks.md", "human", "Read the manual"
    second = score(examples, corrections=edited.sort_index(), text=True)
    assert (
        second.steps["counterfactual_steps"].tolist()[:7] == [1, 12, 1, 1, 1, 1, 1]
        and second.steps["use"][1] == "apply"
    )
    assert second.steps["step"].isna().tolist()[:4] == [False, False, True, False]
    assert score(examples, corrections=second.steps, text=True).steps.equals(second.steps)
    for column, value, message in [
        ("step", 99, "no step 99"),
        ("source", "x", "Unknown source"),
        ("place", 99, "has changed"),
        ("step", 1, "twice"),
    ]:
        wrong = first.steps.copy()
        wrong.loc[1, column] = value
        with pytest.raises(InputError, match=message):
            score(examples, corrections=wrong)


@pytest.mark.parametrize("secret", SECRETS)
def test_a_secret_is_redacted_wherever_the_text_is_cut(secret):
    assert SECRET not in redact(f"Use {secret} now")
    for padding in ("a " * n for n in range(0, 150, 3)):
        for text in (padding + secret, f"token={'x' * len(padding)} {secret}"):
            assert SECRET[:3] not in excerpt(text, 160)


def test_no_secret_reaches_a_model_or_a_report(save, llm, tmp_path):
    session = [Exchange(secret, secret, (("run", secret, secret), ("edit", "a", secret))) for secret in SECRETS]
    path = save(as_claude_code(session))
    llm.answer = lambda _: json.dumps({"steps": SECRETS, "process": "control", "use": "apply"})
    score(path, model=llm.model(samples=1), text=True).save(tmp_path / "out/model")
    score(path, model=llm.model(), preview=True, text=True).save(tmp_path / "out/offline")
    assert "[redacted]" in (sent := json.dumps(llm.requests)) and SECRET not in sent + everything_in(tmp_path / "out")


def test_text_is_inert_and_left_out_by_default(save, llm, tmp_path):
    path = save(as_claude_code([Exchange("=zebra<script>\ud83d", "zebra " * 40, (("edit", "zebra<b>.py", "zebra"),))]))
    score(path, text=True).save(tmp_path / "text")
    assert "<script>" not in (page := (tmp_path / "text/report.html").read_text()) and "zebra&lt;b&gt;" in page
    assert "'=zebra" in (tmp_path / "text/tables/steps.csv").read_text()
    for name, options in {"a": {"model": llm.model(), "preview": True}, "b": {"model": llm.model()}}.items():
        score(path, **options).save(tmp_path / "bare" / name, latex=True)
    assert "zebra" not in (bare := everything_in(tmp_path / "bare")) and "imagined" not in bare


def test_people_are_pooled_and_copies_count_once(examples):
    (examples / "b").mkdir()
    shutil.copy(examples / "example_asks.md", examples / "b/one.md")
    shutil.copy(examples / "example_asks.md", examples / "b/two.md")
    sources = ["example_delegates.jsonl", "*_pairs.*", "b", "gone.md"]
    sheet = pd.DataFrame(
        {"Source": sources, "Participant": ["a", "A", "b", "c"], "group": list("xxyy"), "quiz": [1, 3, 5, 0]}
    )
    scores = score(examples, participants=sheet.assign(task=list("pqpp")))
    n, m = scores.table.query("participant == 'a'")[["observed_steps", "counterfactual_steps"]].sum()
    people = scores.people.set_index("participant")
    assert people.loc["a", ["score", "sources", "quiz", "task"]].tolist() == [(m - n) / m, 2, 2, "p + q"]
    assert people.loc["b", ["sources", "observed_steps"]].tolist() == [1, 6]
    assert all(each in repr(scores) for each in ("gone.md", "no participant", "format differs", "b/two.md"))
    with pytest.raises(InputError, match="both name"):
        score(examples, participants=pd.DataFrame({"source": ["b", "b"], "participant": ["a", "b"]}))
    (examples / "b/one.md").rename(examples / "b/example_asks.md")
    assert (
        score(examples, participants=pd.DataFrame({"source": ["example_asks.md"], "participant": "a"}))
        .people["sources"]
        .item()
        == 1
    )


def test_the_commands_from_files_to_statistics(cli, save, llm, tmp_path):
    rows = ["source,participant,group,task,self_report,quiz"]
    for n in range(8):
        session = [
            Exchange("Go", "Done.", (("edit", "a", "x" * (30 + 10 * n + 200 * (n % 2))),)),
            *[Exchange("ls")] * (n % 3),
        ]
        save(as_claude_code(session, n), f"study/p{n}.jsonl")
        rows.append(f"study/p{n}.jsonl,p{n},{['long', 'short'][n % 2]},t{n // 4},{n % 3},{9 - n}")
    cli("offloading", "score", "study", "--participants", save(rows, "study/who.csv"), "--no-text", "--out", "scored")
    assert {"scores", "people", "trend", "steps"} < {path.stem for path in (tmp_path / "scored").rglob("*")}
    done = cli(
        "offloading", "compare", "scored/tables/people.csv", "--group", "group", "--outcome", "quiz", "--out", "out"
    )
    tests = pd.read_csv(tmp_path / "out/tables/tests.csv")
    assert tests["measure"].tolist() == ["score", "ai_step_share", "self_report"] and tests["difference"][0] > 0.1
    assert "rank correlation" in done.stdout and "Not scored" not in everything_in(tmp_path / "scored")
    options = "--model", "mock", "--model-url", llm.url, "--samples", 2, "--key-variable", "KEY"
    cli("offloading", "score", "study/p0.jsonl", *options, "--out", "scored", KEY="abc")
    assert [request["key"] for request in llm.requests] == ["Bearer abc"] * 2
    assert "--model-url" in cli("offloading", "score", "study", "--model", "x", "--out", "none", code=2).stderr


def test_the_commands_have_the_library_s_defaults():
    for command, functions in {commands.score: (score, LanguageModel), commands.compare: (compare,)}.items():
        flags = signature(command).parameters
        for name, parameter in (each for function in functions for each in signature(function).parameters.items()):
            assert name not in flags or flags[name].default == parameter.default, name


def test_neither_torch_nor_the_client_loads_offline(examples, tmp_path):
    code = f"import sys, omni_nb.offloading as o; o.score({str(examples)!r}).save({str(tmp_path / 'out')!r});"
    assert not subprocess.run(
        [sys.executable, "-c", code + "assert not {'torch', 'openai'} & {*sys.modules}"]
    ).returncode


def test_the_offloading_benchmark_runs(tmp_path):
    report = bench.run(tmp_path / "out", 0, sizes=(0.1, 1), tools=["codex"], shapes=["usual"], trials=8)
    assert report.metrics["calls.per_step_and_sample"] == 1 and report.metrics["usual.times_json"] > 0
