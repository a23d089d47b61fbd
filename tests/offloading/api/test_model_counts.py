"""Counts by a language model, on a loopback stand-in."""

import hashlib
import json

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError, RunError
from omni_nb.core.llm.requests import Request
from omni_nb.offloading import LanguageModel, score
from omni_nb.offloading.api.model_counts import REPLY_FORM

AI_STEPS = 8  # in the examples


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
    system, user = (message["content"] for message in llm.requests[0]["messages"])
    Request(llm.model(), system, user, REPLY_FORM).path.write_text('{"form')
    assert score(examples, model=llm.model()).table.equals(first.table) and len(llm.requests) == 3 * AI_STEPS + 1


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


@pytest.mark.usefixtures("no_figures")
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


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_reply_of_each_format_still_serves(root, version):
    model = LanguageModel("http://127.0.0.1:1/v1", "example", cache=root / f"tests/formats/replies-{version}")
    assert Request(model, "Instructions", "A step", REPLY_FORM).cached() == (("Read", "Write"), "execution", "reuse")


def test_given_and_corrected_counts_cost_no_call(save, llm):
    path = save(["actor,counterfactual_steps,text", "ai,7,a", "ai,,b", "ai,,c"])
    edited = pd.DataFrame({"source": ["transcript"], "step": 2, "Counterfactual Steps": 9})
    steps = score(path, model=llm.model(samples=1), corrections=edited).steps
    assert steps["counterfactual_steps"].tolist() == [7, 9, 4] and len(llm.requests) == 1


def error(status, message, **more):
    return status, {"error": {"message": message} | more}


@pytest.fixture
def ask(cases, llm):
    """Score two AI steps, a call at a time."""
    return lambda **options: score(cases / "rewound.jsonl", model=llm.model(samples=1, concurrency=1, **options))


def test_a_step_that_is_too_long_is_shortened(ask, llm):
    llm.answer = lambda _: error(400, "context length exceeded") if len(llm.requests) == 1 else 3
    assert ask().score == 0.5
    first, second = (len(request["messages"][1]["content"]) for request in llm.requests[:2])
    assert second < first and ask().score == 0.5 and len(llm.requests) == 3


def test_a_step_that_is_always_too_long_gets_no_other_count(ask, llm):
    llm.answer = lambda request: error(400, "prompt is too long") if "one.py" in str(request) else 3
    with pytest.raises(RunError, match="too long"):
        ask()


@pytest.mark.usefixtures("no_figures")
def test_a_preview_writes_no_score_and_replaces_no_report(cases, llm, tmp_path):
    path, out = cases / "private.jsonl", tmp_path / "out"
    preview = score(path, model=llm.model(), preview=True)
    for _ in range(2):
        preview.save(out)
    assert np.isnan(preview.score) and preview.table["score"].isna().all()
    assert not json.loads((out / "results.json").read_text())["metrics"] and not (out / "tables/scores.csv").exists()
    assert "message" not in pd.read_csv(out / "tables/requests.csv")
    score(path, model=llm.model()).save(out)
    with pytest.raises(InputError, match="preview replaces none"):
        preview.save(out)
    assert json.loads((out / "results.json").read_text())["metrics"]["total.score"] == 0.6


def test_replies_of_the_first_release_serve_although_more_is_now_masked(root, llm):
    stored = root / "tests/formats/replies-1"
    model = LanguageModel(llm.url, "example", cache=stored, samples=1)
    assert "need 0 calls" in score(stored / "session.jsonl", model=model, preview=True).answer[0]


def test_the_request_is_the_one_that_stored_replies_answered(cases, llm):
    """A change in the messages would make every user pay for their replies again."""
    score(cases / "private.jsonl", model=llm.model(samples=1))
    (request,) = llm.requests
    assert hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()[:16] == "055c5573a415f860"


def test_two_refused_steps_stop_the_run(save, llm):
    path = save(["source,actor,text", *(f"{n},ai,Step {n}" for n in range(5))])
    llm.answer = lambda _: 4 if len(llm.requests) <= 2 else error(400, "The account is suspended")
    with pytest.raises(RunError, match="refused two steps in a row .*suspended"):
        score(path, model=llm.model(samples=1, concurrency=1))


def test_a_run_with_no_usable_reply_names_the_cause(ask, llm):
    llm.answer = lambda _: (200, {"choices": [{"message": {"content": '{"steps": ["a'}, "finish_reason": "length"}]})
    with pytest.raises(RunError, match="no usable reply: .*cut off"):
        ask()
