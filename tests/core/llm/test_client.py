"""What real servers do, on a loopback stand-in that is asked how many legs an animal has."""

import json
import re
import threading
from dataclasses import replace

import pytest

from omni_nb import InputError, RunError
from omni_nb.core.llm import client
from omni_nb.core.llm.asking import ask_all, calls_needed
from omni_nb.core.llm.language_model import LanguageModel
from omni_nb.core.llm.requests import ReplyForm, Request, json_in

SCHEMA = {"type": "object", "properties": {"legs": {"type": "integer"}}, "required": ["legs"]}
LEGS = ReplyForm(lambda text: json_in(text).get("legs"), SCHEMA, name="legs", noun="animal")
WORD = ReplyForm(lambda text: text if text.isalpha() else None)


def questions(model, animals=("cat", "dog"), form=LEGS):
    return [Request(model, "Count its legs.", animal, form) for animal in animals]


def answers(requests):
    outcomes = ask_all(requests, progress=False)
    return [outcomes[request] for request in requests]


def ask(model, *more, **options):
    return answers(questions(model, *more, **options))


def error(status, message, **more):
    return status, {"error": {"message": message} | more}


def choice(content, finish_reason="stop", **more):
    return 200, {"choices": [{"message": {"content": content} | more, "finish_reason": finish_reason}]}


def test_the_caller_s_messages_and_schema_are_sent_with_no_other_server_s_key(llm, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-another-server")
    assert ask(llm.model(seed=2), ["cat"]) == [4]
    assert llm.requests == [
        {
            "model": "mock",
            "messages": [{"role": "system", "content": "Count its legs."}, {"role": "user", "content": "cat"}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "legs", "strict": True, "schema": SCHEMA},
            },
            "seed": 2000,
            "key": "Bearer none",
            "path": "/v1/chat/completions",
        }
    ]


def test_plain_text_is_asked_for_without_a_format_and_checked_too(llm):
    llm.answer = lambda request: "four" if request["messages"][1]["content"] == "cat" else "4?"
    cat, dog = ask(llm.model(), form=WORD)
    assert (cat, str(dog)) == ("four", "No reply could be read in 3 attempts")
    assert len(llm.requests) == 4 and not any("response_format" in request for request in llm.requests)


def test_nothing_is_paid_for_twice_even_a_reply_of_zero(llm):
    llm.answer = lambda _: 0
    requests = questions(llm.model(), ["snake", "snail", "snake"])
    assert calls_needed(requests) == (2, 2 * len("Count its legs.snake") / 4, 1)
    assert answers(requests) == answers(requests) == [0, 0, 0] and len(llm.requests) == 2
    assert calls_needed(requests) == (0, 0, 3)
    assert calls_needed([replace(requests[0], sample=1), replace(requests[0], model=llm.model(seed=1))]).calls == 2


def test_a_stored_reply_is_private_and_is_asked_for_again_if_damaged(llm):
    (request,) = questions(llm.model(), ["centipede"])
    answers([request])
    assert not request.path.stat().st_mode & 0o077 and "centipede" not in request.path.read_text()
    request.path.write_text('{"form')
    assert answers([request]) == [4] and len(llm.requests) == 2
    request.path.write_text(json.dumps({"format": 3, "content": "{}"}))
    with pytest.raises(InputError, match="Upgrade"):
        answers([request])


def test_replies_are_kept_by_server(serve):
    first, second = serve(), serve()
    second.answer = lambda _: 6
    assert [ask(each.model(), ["ant"]) for each in (first, second)] == [[4], [6]]
    with pytest.raises(ValueError, match="one model"):
        answers(questions(first.model()) + questions(second.model()))


def test_calls_are_concurrent(llm):
    together = threading.Barrier(4, timeout=20)
    llm.answer = lambda _: together.wait()
    assert sorted(ask(llm.model(concurrency=4), "abcd")) == [0, 1, 2, 3]


def test_a_question_that_is_too_long_is_shortened_and_kept_under_its_full_text(llm):
    llm.answer = lambda request: error(400, "context length exceeded") if "cat cat" in str(request) else 4
    (whole,) = questions(llm.model(), ["cat " * 9])
    assert str(answers([whole])[0]).startswith("The animal is too long")
    assert answers([replace(whole, shortened=lambda times: "cat " * (9 // times))]) == [4]
    assert whole.cached() == 4 and len(llm.requests) == 1 + 3


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (error(400, "Your credit balance is too low", type="invalid_request_error"), "credit balance is too low"),
        ((400, [{"error": {"code": 400, "message": "API key not valid."}}]), "API key not valid"),
        ((400, {"object": "error", "message": "You must provide a chat template", "code": 400}), "chat template"),
        (error(403, "Country not supported"), r"does not allow the request \(HTTP 403: Country not supported"),
        (error(401, "Wrong key: plumtree"), r"Wrong key: \[redacted\]"),
        (error(400, "Upstream refused sk-" + "a1B2" * 8), r"Upstream refused \[redacted\]"),
        (error(429, "You exceeded your quota", code="insufficient_quota"), "exceeded your quota"),
        ((200, {"error": {"message": "No provider"}}), "No provider"),
    ],
)
def test_the_cause_of_a_stop_is_named_without_a_key(llm, monkeypatch, answer, message):
    monkeypatch.setenv("OMNI_NB_API_KEY", "plumtree")
    llm.answer = lambda _: answer
    with pytest.raises((InputError, RunError), match=message):
        ask(llm.model())
    assert len(llm.requests) <= 2 or "provider" in message


@pytest.mark.parametrize(
    ("answer", "message"),
    [(choice('{"legs": ', "length"), "cut off"), (choice(None, refusal="I cannot help"), "refused: I cannot help")],
)
def test_the_cause_of_a_failure_is_named_at_the_first_attempt(llm, answer, message):
    llm.answer = lambda _: answer
    assert all(re.search(message, str(failure)) for failure in ask(llm.model()))
    assert len(llm.requests) == 2


def test_a_repeated_400_stops_the_run(llm, monkeypatch):
    begun = []
    sends = client.Client.ask

    def held_back(self, request):
        """Later calls wait for the verdict on the first four, so that the count does not depend on speed."""
        begun.append(request)
        if len(begun) > 4:
            assert self.stopped.wait(20)
        return sends(self, request)

    monkeypatch.setattr(client.Client, "ask", held_back)
    llm.answer = lambda _: 4 if len(llm.requests) <= 2 else error(400, "The account is suspended")
    with pytest.raises(RunError, match="two animals in a row .*suspended"):
        ask(llm.model(), map(str, range(59)))
    assert len(llm.requests) < 30


def test_eight_questions_with_no_reply_stop_a_run_that_has_had_none(llm):
    llm.answer = lambda _: "No."
    assert len(ask(llm.model(), "abcdefg")) == 7
    with pytest.raises(RunError, match="Eight animals"):
        ask(llm.model(), "abcdefgh")


def test_an_output_limit_is_sent_by_the_name_that_the_server_takes(llm):
    refusal = error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    llm.answer = lambda request: refusal if "max_tokens" in request else 4
    assert ask(llm.model(max_tokens=500)) == [4, 4]
    assert [request.get("max_completion_tokens") for request in llm.requests] == [None, 500, 500]


def test_content_in_chunks(llm):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "{Hm}"}]}
    llm.answer = lambda _: choice([thinking, {"type": "text", "text": '{"le'}, {"type": "text", "text": 'gs": 4}'}])
    assert ask(llm.model()) == [4, 4]


def test_only_what_is_unsupported_is_dropped(llm):
    refusal = error(400, 'Invalid JSON payload received. Unknown name "seed"')
    llm.answer = lambda request: refusal if "seed" in request else 4
    assert ask(llm.model()) == [4, 4] and len(llm.requests) == 3
    assert all(request["response_format"]["type"] == "json_schema" for request in llm.requests)


def test_a_server_without_structured_output(llm):
    llm.answer = lambda request: error(400, "No response_format") if "response_format" in request else 4
    assert ask(llm.model()) == [4, 4]
    assert len(llm.requests) == 2 + 2 and "seed" in llm.requests[-1]


def test_a_model_that_breaks_the_schema_keeps_it(llm):
    broken = error(400, "Failed to generate JSON", code="json_validate_failed")
    llm.answer = lambda _: broken if len(llm.requests) <= 2 else 4
    assert ask(llm.model()) == [4, 4]
    assert all("seed" in request and request["response_format"]["type"] == "json_schema" for request in llm.requests)


def test_a_rate_limit_is_waited_out_for_a_minute(llm, monkeypatch):
    waited = []

    class Clock(threading.Event):
        def wait(self, seconds):
            waited.append(seconds)

    monkeypatch.setattr(client, "Event", Clock)
    llm.headers = {}
    llm.answer = lambda _: error(429, "Slow down") if sum(waited) < 60 else 4
    assert ask(llm.model()) == [4, 4]


def test_a_call_that_times_out_is_sent_once(llm):
    arrived, finished = threading.Event(), threading.Event()

    def never(_):
        arrived.set()
        finished.wait(20)
        return None, None

    llm.answer = never
    with pytest.raises(RunError, match="--timeout"):
        ask(llm.model(timeout=0.1), ["sloth"])
    finished.set()
    assert arrived.wait(20) and len(llm.requests) == 1


def test_a_query_in_the_address(llm):
    ask(LanguageModel(f"{llm.url}?api-version=2024-10-21", "mock"))
    assert llm.requests[0]["path"] == "/v1/chat/completions?api-version=2024-10-21"


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_local_model_is_never_reached_through_a_proxy(serve, monkeypatch, host):
    llm, proxy = serve(), serve()
    for name in ("http_proxy", "all_proxy", "no_proxy"):
        for spelling in (name, name.upper()):
            monkeypatch.setenv(spelling, "" if name == "no_proxy" else proxy.url.removesuffix("/v1"))
    ask(LanguageModel(llm.url.replace("127.0.0.1", host), "mock"))
    assert (len(llm.requests), len(proxy.requests)) == (2, 0)


def test_plain_http_to_another_machine_must_be_allowed(llm, monkeypatch):
    assert not any(map(client.is_local, ["http://gpu01/v1", "http://10.0.0.5/v1", "http://localhost.example/v1"]))
    monkeypatch.setattr(client, "is_local", lambda url: False)
    with pytest.raises(InputError, match="--allow-http"):
        ask(llm.model())
    assert not llm.requests and ask(llm.model(allow_http=True)) == [4, 4]


def test_a_redirect_is_not_followed(serve):
    llm, elsewhere = serve(), serve()
    llm.answer = lambda _: (307, {})
    llm.headers = {"Location": f"{elsewhere.url}/chat/completions"}
    with pytest.raises(InputError, match="elsewhere"):
        ask(llm.model())
    assert not elsewhere.requests
