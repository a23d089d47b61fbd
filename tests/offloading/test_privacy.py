"""Private data stays where it was put."""

import json
import shutil

import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.offloading import LanguageModel, compare, score
from omni_nb.offloading.api import client
from omni_nb.offloading.data.examples import SESSIONS, WRITERS, Exchange, as_claude_code, as_specstory

PRIVATE = ["plum-Tree-42", "jo.bloggs", "4471902", "HIV", "jbloggs", "acme", "quince"]


def written(folder, pattern="**/*.*"):
    return "".join(path.read_bytes().decode(errors="replace") for path in folder.glob(pattern) if path.is_file())


def test_a_report_holds_text_only_when_asked_and_is_then_its_owner_s(cases, tmp_path):
    score(cases / "private.jsonl").save(tmp_path / "plain")
    assert not [word for word in PRIVATE[:3] + PRIVATE[4:] if word in written(tmp_path / "plain")]
    score(cases / "private.jsonl", text=True).save(tmp_path / "text")
    assert "billing server" in written(tmp_path / "text") and not (tmp_path / "text").stat().st_mode & 0o077


def test_no_source_is_named_after_a_prompt_or_a_home_folder(cases, save, tmp_path):
    story = ".specstory/history/2025-11-06_15-07Z-hide-the-merger.md"
    save(as_specstory(SESSIONS["asks"]), f"all/home/jbloggs/{story}")
    save(as_specstory(SESSIONS["pairs"], 1), "all/.specstory/history/the-merger-again.md")
    save(as_specstory([Exchange("Undo the merger, now", "No.")], 2), "all/p01/undo-the-merger.md")
    save(["Nothing"], "all/C--Users-jbloggs-acme/2026-01-05-101010-merger-plan.txt")
    shutil.copy(cases / "reset.jsonl", save(["{"], "all/-home-jbloggs-clients-acme/bad.jsonl").parent)
    scores = score(tmp_path / "all", participants=pd.DataFrame({"source": [story], "participant": "p"}))
    scores.save(tmp_path / "out")
    assert (len(scores.table), len(scores.skipped), len(scores.people)) == (4, 2, 1)
    assert not [word for word in ("jbloggs", "acme", "merger") if word in written(tmp_path / "out") + repr(scores)]
    assert score(tmp_path / "all", corrections=tmp_path / "out/tables/steps.csv").steps.equals(scores.steps)


def test_ids_are_only_in_the_tables(save, tmp_path):
    names = [f"Zed{n}ington" for n in range(8)]
    for day, name in enumerate(names):
        save([*as_claude_code(SESSIONS["delegates"] + [Exchange("ls")] * day, day), "[]"], f"study/{name}.jsonl")
    save(["{"], "study/Zed8ington.jsonl")
    shutil.copy(tmp_path / "study/Zed0ington.jsonl", tmp_path / "study/Zed0ington_copy.jsonl")
    who = pd.DataFrame({"source": [f"{name}*" for name in names], "participant": names, "group": list("ab") * 4})
    who = who.assign(quiz=range(8)).replace("Zed7ington*", "Zed9ington*")
    score(tmp_path / "study", participants=who).save(tmp_path / "scored", latex=True)
    compare(tmp_path / "scored/tables/people.csv", group="group", outcome="quiz").save(tmp_path / "compared")
    for folder in (tmp_path / "scored", tmp_path / "compared"):
        assert "ington" not in written(folder, "*.*") and "Zed1ington" in written(folder, "tables/*.csv")
        assert not folder.stat().st_mode & 0o077
    assert "Zed1ington" in (tmp_path / "scored/tables/people.tex").read_text()


def test_what_is_sent_has_no_secret_file_address_or_home(cases, llm):
    score(cases / "private.jsonl", model=llm.model(samples=1))
    sent = json.dumps(llm.requests)
    assert "new characters: .env" in sent
    assert not [word for word in ("quince", "plum", "db.acme", "jo.bloggs", "jbloggs") if word in sent]


@pytest.mark.parametrize("tool", WRITERS)
@pytest.mark.parametrize(
    "exchange",
    [
        *(
            Exchange("Go", "It is now quince-Bush.", (("edit", path, "login: quince-Bush"),))
            for path in ("app/.env.local", "~/.aws/credentials", "config/secrets.yaml", "id_rsa", "C:\\app\\prod.env")
        ),
        Exchange("Go", "Done.", (("run", "echo login quince-Bush >> ~/.netrc", ""),)),
        Exchange("Go", "Done.", (("run", "cat > .env <<END\nlogin=quince-Bush\nEND", ""),)),
        Exchange("Go", "It has quince-Bush.", (("read", ".env", "login=quince-Bush"),)),
        Exchange("Go", "It has quince-Bush.", (("read", "config/secrets.yaml", "login: quince-Bush"),)),
        Exchange("Go", "It has quince-Bush.", (("read", "~/.pgpass", "db:5432:shop:me:quince-Bush"),)),
        Exchange("Go", "It has quince-Bush.", (("run", "cat ~/.secrets/token", "quince-Bush"),)),
        Exchange("Go", "I set quince-Bush.", (("run", "echo login=quince-Bush >> .env", ""),)),
        Exchange("Go", "I set quince-Bush.", (("edit", ".env", "URL=pg://me:quince-Bush@db/shop"),)),
        Exchange("My .env is\nlogin=quince-Bush\nWhy?", "Fine."),
        Exchange("The password for the shop is quince", "Fine."),
        Exchange("Sign in as admin01 with quince-77, and open ~quince/notes", "Fine."),
        Exchange("Go", "Put this in `.env`:\n```\nlogin=quince-Bush\n```"),
        Exchange("My .env has:\n```\nlogin=quince-Bush\n```", "Fine."),
    ],
)
def test_secret_files_by_any_route(save, llm, tool, exchange):
    score(save(WRITERS[tool]([exchange])), model=llm.model(samples=1))
    assert llm.requests and "quince" not in json.dumps(llm.requests)


def test_a_secret_file_that_comes_second_in_a_patch(save, llm):
    edit = ("edit", "a.py", "x = 1\n*** Add File: .env\nlogin quince-Bush")
    lines = [line.replace("+*** Add", "*** Add") for line in WRITERS["codex"]([Exchange("Go", "Done.", (edit,))])]
    score(save(lines), model=llm.model(samples=1))
    assert "x = 1" in json.dumps(llm.requests) and "quince" not in json.dumps(llm.requests)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_local_model_is_never_reached_through_a_proxy(cases, serve, monkeypatch, host):
    llm, proxy = serve(), serve()
    for name in ("http_proxy", "all_proxy", "no_proxy"):
        for spelling in (name, name.upper()):
            monkeypatch.setenv(spelling, "" if name == "no_proxy" else proxy.url.removesuffix("/v1"))
    score(cases / "private.jsonl", model=LanguageModel(llm.url.replace("127.0.0.1", host), "mock"))
    assert (len(llm.requests), len(proxy.requests)) == (3, 0)


def test_plain_http_to_another_machine_must_be_allowed(cases, llm, monkeypatch):
    assert not any(map(client.is_local, ["http://gpu01/v1", "http://10.0.0.5/v1", "http://localhost.example/v1"]))
    monkeypatch.setattr(client, "is_local", lambda url: False)
    with pytest.raises(InputError, match="--allow-http"):
        score(cases / "private.jsonl", model=llm.model())
    assert not llm.requests and score(cases / "private.jsonl", model=llm.model(allow_http=True)).score == 0.6


def test_a_redirect_is_not_followed(cases, serve):
    llm, elsewhere = serve(), serve()
    llm.answer, llm.headers = lambda _: (307, {}), {"Location": f"{elsewhere.url}/chat/completions"}
    with pytest.raises(InputError, match="elsewhere"):
        score(cases / "private.jsonl", model=llm.model())
    assert not elsewhere.requests


def test_a_server_s_error_brings_no_text_into_the_report(cases, llm, tmp_path):
    def answer(request):
        message = request["messages"][1]["content"]
        return (400, {"error": {"message": f"Cannot take {message}"}}) if "billing" in message else 4

    llm.answer = answer
    score([cases / "private.jsonl", cases / "reset.jsonl"], model=llm.model()).save(tmp_path / "out")
    tables = written(tmp_path / "out", "tables/*")
    assert "Cannot take" in tables and not [word for word in ("plum", "4471902", "HIV") if word in tables]
