"""Exact properties of the measures, the tiers and the intervals."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from omni_nb import InputError
from omni_nb.omnimembench.data.simulator import simulated_conversations
from omni_nb.omnimembench.method.history import Conversation, Entry, Question, Turn
from omni_nb.omnimembench.method.memories import BM25, Hybrid, best_first
from omni_nb.omnimembench.method.paired import clustered_mean, paired_differences
from omni_nb.omnimembench.method.retrieving import MemoryRun, Retrieval
from omni_nb.omnimembench.method.scoring import score_run
from omni_nb.omnimembench.method.tiers import build_tiers
from omni_nb.omnimembench.method.word_judge import WordJudge
from omni_nb.omnimembench.method.words import Vocabulary

TURNS = tuple(Turn(str(n), "Wren", f"alpha{n} beta{n} gamma{n}.") for n in range(8))
TALKS = simulated_conversations(4, 6)
places = st.lists(st.integers(0, 7), min_size=1, max_size=6, unique=True)


def scored(clues, texts, ids=()):
    judge = WordJudge(Conversation("c", TURNS, (Question("q", "?", "x", tuple(map(str, clues))),)))
    entries = tuple(Entry(text, ids[place : place + 1]) for place, text in enumerate(texts))
    return score_run(MemoryRun({"q": Retrieval(entries)}), judge, judge, by_ids=True).iloc[0]


def verbatim(clues, fetched):
    return scored(clues, [TURNS[n].text for n in fetched], tuple(map(str, fetched)))


@given(places, places)
def test_on_distinct_verbatim_entries_coverage_is_recall_and_relevance_is_precision(clues, fetched):
    row = verbatim(clues, fetched)
    shared = len(set(clues) & set(fetched))
    assert row["clue_coverage"] == row["recall"] == pytest.approx(shared / len(clues))
    assert row["entry_relevance"] == row["precision"] == pytest.approx(shared / len(fetched))
    assert verbatim(clues, clues)[["clue_coverage", "entry_relevance"]].tolist() == [1, 1]


@given(places, places)
def test_order_changes_nothing_and_more_entries_never_lower_coverage(clues, fetched):
    measures = ["clue_coverage", "entry_relevance"]
    row = verbatim(clues, fetched)
    assert verbatim(clues, fetched[::-1])[measures].tolist() == row[measures].tolist()
    assert verbatim(clues, fetched[:-1])["clue_coverage"] <= row["clue_coverage"]
    assert verbatim(clues, fetched + fetched[:1])["clue_coverage"] == row["clue_coverage"]


def test_a_repeat_moves_relevance_and_one_huge_entry_covers_everything():
    assert verbatim([0], [0, 1, 0])["entry_relevance"] == pytest.approx(2 / 3)
    assert scored([0, 5], [" ".join(turn.text for turn in TURNS)])["clue_coverage"] == 1
    summary = "Nothing much happened that day at all. " * 10 + "Then gamma3 and beta3 and alpha3."
    assert scored([3], [summary])["clue_coverage"] == 1 and scored([4], [summary])["clue_coverage"] == 0


@given(st.lists(st.integers(0, 3), min_size=1, max_size=12), st.integers(1, 14))
def test_ties_go_to_the_earlier_entry(scores, k):
    assert (
        best_first(np.array(scores, dtype=float), k).tolist()
        == sorted(range(len(scores)), key=lambda n: -scores[n])[:k]
    )


def test_other_scripts_no_words_and_later_additions():
    memory = BM25([Entry("..."), Entry("我买了一只猫"), Entry("Я купил каяк")])
    assert [memory.search(question, 1)[0].text for question in ("猫?", "Каяк?", "!")] == [
        "我买了一只猫",
        "Я купил каяк",
        "...",
    ]
    memory.add(Turn("9", "", "a kayak"))
    assert memory.search("kayak", 1)[0].ids == ("9",) and BM25().search("kayak", 1) == []


def test_the_hybrid_finds_what_shares_no_word():
    memory = Hybrid(lambda texts: np.array([[float("boat" in text or "kayak" in text)] for text in texts]))
    for number, text in enumerate(["rain", "sun", "a kayak", "snow", "hail"]):
        memory.add(Turn(str(number), "", text))
    assert memory.search("boat", 1)[0].text == "a kayak"


@given(st.integers(0, 100))
def test_tiers_are_nested_renamed_and_screened_and_keep_the_evidence(seed):
    host = TALKS[0]
    sizes = [1.5 * host.tokens, 2 * host.tokens, 3 * host.tokens]
    histories = build_tiers(host, TALKS, sizes, seed).histories
    for size, smaller, larger in zip(sizes, [host, *histories], histories, strict=False):
        assert tuple(turn for turn in larger.turns if turn.id in smaller.by_id) == smaller.turns
        assert size <= larger.tokens < size + 500 and larger.questions == host.questions
        assert len(larger.by_id) == len(larger.turns) and set(larger.speakers) == set(host.speakers)
    assert [turn.date for turn in larger.turns] == sorted(turn.date for turn in larger.turns)
    content = Vocabulary(host).content
    borrowed = [turn for turn in larger.turns if turn.id not in host.by_id]
    assert not any(content(question.answer) <= content(turn.text) for question in host.questions for turn in borrowed)


def test_a_planted_answer_is_removed_and_a_small_pool_is_refused():
    host = TALKS[0]
    planted = Conversation(
        "pool", (Turn("p", "Tern", f"It was {host.questions[0].answer}."), Turn("q", "Tern", "Tern here, hello."))
    )
    tiers = build_tiers(host, [planted], [host.tokens + 1], seed=0)
    assert tiers.removed == [("pool", "p", host.questions[0].id)]
    assert tiers.histories[0].by_id["X1:1"].said == f"{host.speakers[0]} here, hello."
    with pytest.raises(InputError, match="larger --pool"):
        build_tiers(host, [planted, replace(host, id="a copy")], [host.tokens + 100], seed=0)


def test_under_a_fixed_similarity_distractors_never_raise_recall():
    def found(history):
        for question in history.questions:
            asked = set(question.text.split())
            scores = np.array([len(asked & set(turn.text.split())) / len(turn.text) for turn in history.turns])
            yield question.clues[0] in [history.turns[place].id for place in best_first(scores, 10)]

    (longer,) = build_tiers(TALKS[0], TALKS, [3 * TALKS[0].tokens], seed=0).histories
    assert all(before >= after for before, after in zip(found(TALKS[0]), found(longer), strict=True))


def test_conversations_are_the_unit_unless_there_is_one():
    rng = np.random.default_rng(0)
    index = pd.MultiIndex.from_product([range(6), range(30)], names=["conversation", "question"])
    values = pd.Series(rng.normal(size=180) + rng.normal(size=6).repeat(30), index)
    for part, units in ((values, values.groupby("conversation").mean()), (values[:30], values[:30])):
        assert clustered_mean(part)[1:] == pytest.approx(stats.ttest_1samp(units, 0).confidence_interval())
    scores = pd.concat({"a": 0 * values, "b": 1 + 0 * values}, names=["memory"]).reset_index(name="recall")
    assert paired_differences(scores, ["recall"], 0)["p"][0] == pytest.approx(2 / 2**6, abs=0.006)


def test_refusals_are_known_by_their_phrases():
    judge = WordJudge(Conversation("c", TURNS))
    question = Question("q", "?", "Not said.", is_refusal=True)
    answers = [
        "Not mentioned.",
        "I don't remember",
        "It cannot be determined",
        "N/A",
        "She did not like it and said it was Paris",
    ]
    assert judge.answers([(question, answer) for answer in answers]) == [1, 1, 1, 1, 0]
