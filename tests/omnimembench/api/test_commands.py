"""The three commands, with users' memories and a loopback language model."""

import json
import stat
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.omnimembench import audit, evaluate, scale, simulate_benchmark
from omni_nb.omnimembench.data.mem0_adapter import Mem0
from omni_nb.omnimembench.data.readers import read_benchmark
from omni_nb.omnimembench.method import model_judge, rewriting
from omni_nb.omnimembench.method.history import Turn
from omni_nb.omnimembench.method.memories import BM25

TABLE = simulate_benchmark(2, 2)
ASKED = TABLE[TABLE["question"] != ""]
KILLED = """
import os
from pathlib import Path

class Mine:
    def reset(self):
        self.turns = []
        with open("resets", "a") as log:
            log.write("x")
        if Path("resets").read_text() == "xx":
            os._exit(9)
    def add(self, turn):
        self.turns.append(turn)
    def search(self, question, k):
        return self.turns[:k]
"""


def test_an_error_costs_its_question_and_returning_nothing_gains_nothing(tmp_path):
    class Fragile(BM25):
        def add(self, turn):
            assert turn.id != "D1:1"
            super().add(turn)

        def search(self, question, k):
            if question == ASKED["question"].iloc[0]:
                raise KeyError(question)
            return [] if question == ASKED["question"].iloc[1] else super().search(question, 1000)

    result = evaluate(TABLE, {"<i>mine</i>": Fragile}, k=1000)
    row = result.memories.iloc[-1]
    assert row[["clue_coverage", "recall", "coverage_if_not_empty", "errors"]].tolist() == pytest.approx(
        [10 / 12, 10 / 12, 1, 1]
    )
    assert result.misses["stage"].tolist() == ["error", "not retrieved"] and "failed 2 time(s)" in repr(result)
    result.save(tmp_path / "out")
    page = (tmp_path / "out/report.html").read_text()
    assert "<i>" not in page and ASKED["question"].iloc[0] not in page
    assert stat.S_IMODE((tmp_path / "out").stat().st_mode) == 0o700
    assert (
        list(pd.read_csv(tmp_path / "out/tables/memories.csv"))[:5]
        == "memory recall clue_coverage entry_relevance words".split()
    )


def test_a_memory_gains_nothing_by_more_entries_or_by_false_ids_and_equal_words_are_shown():
    class Greedy(BM25):
        def search(self, question, k):
            return super().search(question, 1000)

    class Huge(BM25):
        def search(self, question, k):
            return [(" ".join(entry.text for entry in self.entries()), "its own id")]

    result = evaluate(TABLE, [Greedy, Huge], k=2)
    memories = result.memories.set_index("memory")
    assert memories["recall"]["Greedy"] == memories["recall"]["bm25"] < 1 and np.isnan(memories["recall"]["Huge"])
    assert (
        memories["clue_coverage"]["Huge"] == 1
        and "Given as many words, neighbours has a recall of 1.000" in result.answer[1]
    )


@pytest.mark.parametrize(
    ("memory", "message"),
    [
        ("bm52", "Did you mean 'bm25'"),
        ("rewritten", "--model-url"),
        ("json:Nothing", "There is no"),
        (object(), "has no reset"),
    ],
)
def test_what_is_no_memory_is_refused(memory, message):
    with pytest.raises(InputError, match=message):
        evaluate(TABLE, memory)


@pytest.mark.long
@pytest.mark.parametrize(("edit", "resets"), [("", 3), ("# changed", 4)])
def test_a_killed_run_goes_on_unless_the_memory_changed(edit, resets, cli_process, tmp_path):
    TABLE.to_csv(tmp_path / "a.csv", index=False)
    for code, source in ((9, KILLED), (0, KILLED + edit)):
        (tmp_path / "mine.py").write_text(source)
        cli_process("omnimembench", "evaluate", "a.csv", "--memory", "mine:Mine", "--out", "out", code=code)
    assert (tmp_path / "resets").read_text() == "x" * resets


@pytest.fixture
def llm(serve_model):
    """It answers rightly if its memories hold the answer, judges by exact text, and rewrites turns unchanged."""
    server = serve_model(dict, samples=1)

    def answer(request):
        system, user = (message["content"] for message in request["messages"])
        given = json.loads(user)
        if system == model_judge.READER:
            right = ASKED.loc[ASKED["question"] == given["question"], "answer"]
            return next((each for each in right if each in " ".join(given["memories"])), "Not mentioned.")
        if system == model_judge.ANSWER_JUDGE:
            return json.dumps({"score": int(given["answer"] == given["reference"])})
        if system == rewriting.REWRITER:
            return json.dumps({"facts": [{"text": text, "turns": [name]} for name, text in given["turns"].items()]})
        clues, entries = given["clues"].values(), given["entries"].values()
        return json.dumps(
            {
                "clue_coverage": [each in entries for each in clues],
                "entry_relevance": [each in clues for each in entries],
            }
        )

    server.answer = answer
    return server


def test_a_model_reads_and_judges_and_is_paid_once(llm, cli, tmp_path):
    TABLE.to_csv(tmp_path / "a.csv", index=False)
    command = (
        f"omnimembench evaluate a.csv --memory long_context,rewritten --k 3 --model-url {llm.url} --model m "
        "--judge j --out out"
    )
    said = cli(*command.split()).stdout
    memories = pd.read_csv(tmp_path / "out/tables/memories.csv", index_col="memory")
    assert memories["clue_coverage"].equals(memories["recall"]) and memories["answer_score"].equals(memories["recall"])
    assert memories["recall"]["long_context"] == 1 > memories["recall"]["rewritten"] == memories["recall"]["bm25"]
    assert "The judge is j" in said and set(pd.read_csv(tmp_path / "out/tables/judge.csv")["agreement"]) == {1}
    assert {(request["model"], request["temperature"]) for request in llm.requests} == {("m", 0), ("j", 0)}
    calls = len(llm.requests)
    cli(*command.split())
    assert len(llm.requests) == calls
    TABLE.assign(answer=TABLE["answer"].replace(ASKED["answer"].iloc[0], "changed")).to_csv(
        tmp_path / "a.csv", index=False
    )
    cli(*command.split())
    assert pd.read_csv(tmp_path / "out/tables/memories.csv", index_col="memory")["answer_score"]["long_context"] < 1


def test_bad_verdicts_are_left_out_a_lenient_judge_is_caught_and_misreading_is_named(llm):
    usual = llm.answer

    def answer(request):
        system, user = (message["content"] for message in request["messages"])
        if "temperature" in request:
            return 400, {"error": {"message": "This model does not take a temperature."}}
        if system == model_judge.RETRIEVAL_JUDGE and ASKED["question"].iloc[0] in user:
            return json.dumps({"clue_coverage": [True] * 9, "entry_relevance": []})
        return {model_judge.READER: "A guess.", model_judge.ANSWER_JUDGE: '{"score": 0.5}'}.get(system) or usual(
            request
        )

    llm.answer = answer
    result = evaluate(TABLE, model=llm.model())
    assert "For bm25, 1 answer(s) or verdict(s) are missing" in repr(result) and "often misgrades" in repr(result)
    assert "misread" in set(result.misses["stage"])


def test_the_audit_hides_captions_from_the_model_and_keeps_a_question_whose_call_failed(llm):
    table = simulate_benchmark(2, 2)
    by_words = audit(table).questions
    assert audit(table, model=llm.model()).questions["status"].equals(by_words["status"])
    assert not any(" beside a " in request["messages"][1]["content"] for request in llm.requests)
    llm.answer = lambda request: "" if model_judge.ANSWER_JUDGE in str(request["messages"][0].values()) else "x"
    failed = audit(table, model=llm.model(seed=1))
    assert failed.leaks.empty and "kept untested" in failed.warnings[0]


def test_scale_writes_tiers_that_evaluate_to_its_curve(cli, tmp_path):
    TABLE.to_csv(tmp_path / "a.csv", index=False)
    simulate_benchmark(3, 10, seed=1).query("question == ''").to_csv(tmp_path / "pool.csv", index=False)
    cli(*"omnimembench scale a.csv --pool pool.csv --tiers 2k,4000 --out out".split())
    curve = pd.read_csv(tmp_path / "out/tables/curve.csv")
    assert curve["tier"].unique().tolist() == [0, 2000, 4000]
    again = evaluate(tmp_path / "out/tiers/4000.csv").memories
    assert again["recall"].tolist() == pytest.approx(curve.query("tier == 4000")["recall"].tolist())
    assert [each.questions for each in read_benchmark(tmp_path / "out/tiers/2000.csv").conversations] == [
        each.questions for each in read_benchmark(TABLE).conversations
    ]
    assert "adds nothing" in cli(*"omnimembench scale a.csv --tiers 128 --out out".split(), code=2).stderr


def test_mem0_gets_only_our_model_and_a_store_of_its_own(llm, monkeypatch):
    class Library:
        @classmethod
        def from_config(cls, config):
            cls.config = config
            return cls()

        def add(self, messages, user_id, metadata):
            fact = json.loads(self.llm.generate_response([{"role": "system", "content": "Extract."}, *messages]))[
                "fact"
            ]
            self.found = {"results": [{"memory": fact, "metadata": metadata}]}

        def search(self, question, top_k, filters):
            return self.found

    monkeypatch.setitem(sys.modules, "mem0", SimpleNamespace(Memory=Library))
    for name in ("MEM0_TELEMETRY", "MEM0_DIR"):
        monkeypatch.setenv(name, "to be restored")
    llm.answer = lambda _: '{"fact": "Has a kayak"}'
    memory = Mem0(llm.model(), lambda texts: np.ones((len(texts), 4)))
    memory.reset()
    memory.add(Turn("D1:1", "Wren", "I bought a kayak."))
    assert [(entry.text, entry.ids) for entry in memory.search("?", 1)] == [("Has a kayak", ("D1:1",))]
    assert Library.config["embedder"]["config"]["openai_base_url"] == llm.url and len(llm.requests) == 1


def test_a_conversation_that_is_lost_counts_as_zero_in_recall_too():
    class Once(BM25):
        resets = 0

        def reset(self):
            self.resets += 1
            assert self.resets == 1

    memories = evaluate(TABLE, Once(), k=1000).memories
    assert memories["recall"].tolist() == [1, 1, 1, 0.5]


def test_ids_of_a_memorys_own_are_not_taken_for_the_turns():
    class Numbered(BM25):
        def search(self, question, k):
            return [{"id": place, "text": entry.text} for place, entry in enumerate(self.entries())]

    turns = pd.DataFrame({"text": ["alpha beta", "gamma delta", "epsilon zeta"]})
    result = evaluate([turns, pd.DataFrame({"question": ["?"], "answer": "zeta", "evidence": 3})], Numbered)
    assert (
        np.isnan(result.memories["recall"].iloc[-1])
        and result.misses.empty
        and "not those of the turns" in repr(result)
    )


def test_a_saved_runs_blank_answers_score_zero_and_its_errors_stay_off_the_page(tmp_path):
    rows = [
        {
            "sample_id": row.conversation,
            "question_id": row.id,
            "retrieved_texts": ["x"],
            "system_answer": row.answer if place < 3 else None,
        }
        for place, row in enumerate(ASKED.itertuples())
    ]
    rows[-1]["error"] = "ValueError: cannot parse 'My sister lives in Lisbon'"
    (tmp_path / "run.json").write_text(json.dumps(rows))
    result = evaluate(TABLE, retrieved=tmp_path / "run.json")
    assert result.memories["word_overlap"].iloc[-1] == 3 / 12 and "Lisbon" not in repr(result)


def test_counting_needs_the_picture_and_a_filtered_table_keeps_all_else(tmp_path):
    text = (
        "id,text,media,caption,question,answer,evidence,difficulty\n"
        "turn 1,Look at my dogs,pics/dogs.jpg,three dogs,,,,\n"
        ",,,,Which animals?,dogs,turn 1,easy\n"
        ",,,,How many?,three dogs,turn 1,hard\n"
    )
    (tmp_path / "a.csv").write_text(text)
    audit(tmp_path / "a.csv").save(tmp_path / "out")
    filtered = pd.read_csv(tmp_path / "out/filtered.csv")
    assert filtered["media"][0] == "pics/dogs.jpg" and filtered["difficulty"].dropna().tolist() == ["hard"]
    assert [each.id for each in read_benchmark(tmp_path / "out/filtered.csv").conversations[0].questions] == ["2"]


def test_sampling_questions_leaves_the_tiers_whole(tmp_path):
    scale(TABLE, 800, questions=1).save(tmp_path / "out")
    assert [len(each.questions) for each in read_benchmark(tmp_path / "out/tiers/800.csv").conversations] == [6, 6]


def test_a_miss_is_placed_whatever_shape_the_memory_gives():
    class ListsTexts(BM25):
        def entries(self):
            return [entry.text for entry in super().entries()]

    class Frame(BM25):
        def search(self, question, k):
            return pd.DataFrame([{"text": each.text, "id": each.ids[0]} for each in super().search(question, k)])

    misses = evaluate(TABLE, [ListsTexts, Frame], k=1).misses.groupby("memory")["stage"].agg(list)
    assert misses["ListsTexts"] == misses["Frame"] == misses["bm25"] and "not retrieved" in misses["bm25"]


def test_turns_that_cannot_be_added_are_listed_and_not_stored(tmp_path):
    memory = SimpleNamespace(reset=lambda: None, add=lambda text, speaker: None, search=lambda question, k: [])
    result = evaluate(TABLE, {"mine": memory})
    assert set(result.misses.query("memory == 'mine'")["stage"]) == {"not stored"}
    result.save(tmp_path / "out")
    faults = pd.read_csv(tmp_path / "out/tables/faults.csv")
    assert len(faults) == len(TABLE) - len(ASKED) and faults["error"].str.contains("'speaker'").all()


@pytest.mark.long
def test_a_resumed_run_asks_again_where_the_memory_failed(cli_process, tmp_path):
    outage = KILLED.replace(
        "        return self", "        assert Path('resets').read_text() != 'x'\n        return self"
    )
    (tmp_path / "mine.py").write_text(outage)
    TABLE.to_csv(tmp_path / "talks.csv", index=False)
    command = "omnimembench evaluate talks.csv --memory mine.py:Mine --out out".split()
    for code in (9, 0):
        cli_process(*command, code=code)
    assert not pd.read_csv(tmp_path / "out/tables/memories.csv")["errors"].any()


def test_the_answer_key_in_a_saved_table_is_never_scored_as_the_answers():
    saved = ASKED[["conversation", "question", "answer"]].assign(text="Something")
    assert evaluate(TABLE, retrieved=saved.assign(response="Pass")).memories["word_overlap"].iloc[-1] == 0
    with pytest.raises(InputError, match="repeats the benchmark's own answers"):
        evaluate(TABLE, retrieved=saved)
    assert evaluate(TABLE, retrieved=saved.rename(columns={"answer": "response"})).memories["word_overlap"].max() == 1


def test_a_list_in_a_cell_does_not_escape_k(tmp_path):
    saved = ASKED[["conversation", "question"]].assign(text=[["One", "It's two"]] * len(ASKED))
    saved.to_csv(tmp_path / "lists.csv", index=False)
    for source in (saved, tmp_path / "lists.csv"):
        with pytest.raises(InputError, match="the cell is a list"):
            evaluate(TABLE, retrieved=source)


def test_conversations_under_another_heading_are_not_merged():
    turns = pd.DataFrame({"owner": list("aabb"), "text": ["My dog is Rex", "Hello", "My dog is Tam", "Hello"]})
    questions = pd.DataFrame({"owner": ["b"], "question": "Which dog?", "answer": "Tam", "evidence": "1"})
    with pytest.raises(InputError, match="'owner' sorts both"):
        read_benchmark([turns, questions])
    named = [each.rename(columns={"owner": "Chat ID"}) for each in (turns, questions)]
    assert [each.id for each in read_benchmark(named).conversations][-1] == "b"


@pytest.mark.parametrize("answer, leaks", [("two", 0), ("two beagles", 1)])
def test_one_chance_word_outside_the_clues_is_no_leak(answer, leaks):
    turns = pd.DataFrame({"text": ["Here are my dogs", "I walked two hours with beagles"], "caption": [answer, ""]})
    questions = pd.DataFrame({"question": ["Which dogs?"], "answer": answer, "evidence": "1"})
    assert len(audit([turns, questions]).leaks) == leaks


def test_a_history_too_long_for_the_model_costs_only_its_answers(llm):
    usual = llm.answer

    def answer(request):
        is_long = len(json.loads(request["messages"][1]["content"]).get("memories", [])) > 10
        return (400, {"error": {"message": "The maximum context length is 99"}}) if is_long else usual(request)

    llm.answer = answer
    result = evaluate(simulate_benchmark(1, 4), "long_context", model=llm.model())
    assert result.memories["answer_score"].isna().tolist() == [False, False, False, True]
    assert result.memories["questions"].iloc[0] >= 8 and "too long for its window" in repr(result)
