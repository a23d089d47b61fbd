"""What real servers do, on a loopback stand-in."""

import json
import threading

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError, RunError
from omni_nb.offloading import LanguageModel, score
from omni_nb.offloading.api import client

REPLY = json.dumps({"steps": ["a", "b", "c"], "process": "control", "use": "apply"})


def error(status, message, **more):
    return status, {"error": {"message": message} | more}


def choice(content, finish_reason="stop", **more):
    return 200, {"choices": [{"message": {"content": content} | more, "finish_reason": finish_reason}]}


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


def test_replies_are_kept_by_server(cases, serve):
    first, second = serve(), serve()
    second.answer = lambda _: 19
    assert [score(cases / "private.jsonl", model=each.model()).score for each in (first, second)] == [0.6, 0.9]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (error(400, "Your credit balance is too low", type="invalid_request_error"), "credit balance is too low"),
        ((400, [{"error": {"code": 400, "message": "API key not valid."}}]), "API key not valid"),
        ((400, {"object": "error", "message": "You must provide a chat template", "code": 400}), "chat template"),
        (error(403, "Country not supported"), r"does not allow the request \(HTTP 403: Country not supported"),
        (error(401, "Wrong key: plumtree"), r"Wrong key: \[redacted\]"),
        (error(429, "You exceeded your quota", code="insufficient_quota"), "exceeded your quota"),
        ((200, {"error": {"message": "No provider"}}), "No provider"),
        (choice('{"steps": ["a', "length"), "cut off"),
        (choice(None, refusal="I cannot help"), "refused: I cannot help"),
    ],
)
def test_the_cause_is_named(ask, llm, monkeypatch, answer, message):
    monkeypatch.setenv("OMNI_NB_API_KEY", "plumtree")
    llm.answer = lambda _: answer
    with pytest.raises((InputError, RunError), match=message):
        ask()
    assert len(llm.requests) <= 2 or "provider" in message


def test_a_repeated_400_stops_the_run(save, llm):
    path = save(["source,actor,text", *(f"{n},ai,Step {n}" for n in range(59))])
    llm.answer = lambda _: 4 if len(llm.requests) <= 2 else error(400, "The account is suspended")
    with pytest.raises(RunError, match="suspended"):
        score(path, model=llm.model(samples=1, concurrency=1))
    assert len(llm.requests) < 30


def test_an_output_limit_is_sent_by_the_name_that_the_server_takes(ask, llm):
    refusal = error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    llm.answer = lambda request: refusal if "max_tokens" in request else 3
    assert ask(max_tokens=500).score == 0.5
    assert [request.get("max_completion_tokens") for request in llm.requests] == [None, 500, 500]


def test_content_in_chunks(ask, llm):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "{Hm}"}]}
    llm.answer = lambda _: choice([thinking, {"type": "text", "text": REPLY[:9]}, {"type": "text", "text": REPLY[9:]}])
    assert ask().score == 0.5


def test_only_what_is_unsupported_is_dropped(ask, llm):
    def answer(request):
        if "seed" in request:
            return error(400, 'Invalid JSON payload received. Unknown name "seed"')
        return 3

    llm.answer = answer
    assert ask().score == 0.5 and len(llm.requests) == 3
    assert all(request["response_format"]["type"] == "json_schema" for request in llm.requests)


def test_a_model_that_breaks_the_schema_keeps_it(ask, llm):
    broken = error(400, "Failed to generate JSON", code="json_validate_failed")
    llm.answer = lambda _: broken if len(llm.requests) <= 2 else 3
    assert ask().score == 0.5
    assert all("seed" in request and request["response_format"]["type"] == "json_schema" for request in llm.requests)


def test_a_rate_limit_is_waited_out_for_a_minute(ask, llm, monkeypatch):
    waited = []

    class Clock(threading.Event):
        def wait(self, seconds):
            waited.append(seconds)

    monkeypatch.setattr(client, "Event", Clock)
    llm.headers = {}
    llm.answer = lambda _: error(429, "Slow down") if sum(waited) < 60 else 3
    assert ask().score == 0.5


def test_a_call_that_times_out_is_sent_once(cases, llm):
    finished = threading.Event()
    llm.answer = lambda _: finished.wait(20) and (None, None)
    with pytest.raises(RunError, match="--timeout"):
        score(cases / "private.jsonl", model=llm.model(samples=1, timeout=0.5))
    finished.set()
    assert len(llm.requests) == 1


def test_a_query_in_the_address(cases, llm):
    score(cases / "private.jsonl", model=LanguageModel(f"{llm.url}?api-version=2024-10-21", "mock"))
    assert llm.requests[0]["path"] == "/v1/chat/completions?api-version=2024-10-21"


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
