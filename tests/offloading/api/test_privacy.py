"""A report names nobody and quotes nothing, unless it is asked to."""

import shutil

import pandas as pd
import pytest

from omni_nb.offloading import compare, score
from omni_nb.offloading.data.examples import SESSIONS
from omni_nb.offloading.data.writers import Exchange, as_claude_code, as_specstory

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


@pytest.mark.usefixtures("no_figures")
def test_a_server_s_error_brings_no_text_into_the_report(cases, llm, tmp_path):
    def answer(request):
        message = request["messages"][1]["content"]
        return (400, {"error": {"message": f"Cannot take {message}"}}) if "billing" in message else 4

    llm.answer = answer
    score([cases / "private.jsonl", cases / "reset.jsonl"], model=llm.model()).save(tmp_path / "out")
    tables = written(tmp_path / "out", "tables/*")
    assert "Cannot take" in tables and not [word for word in ("plum", "4471902", "HIV") if word in tables]
