"""The three formats, saved runs, and media."""

import json

import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.omnimembench import audit, evaluate, simulate_benchmark
from omni_nb.omnimembench.data.local_models import Describer
from omni_nb.omnimembench.data.readers import read_benchmark
from omni_nb.omnimembench.data.simulator import simulated_samples

TABLE = simulate_benchmark(2, 2)


def paper_file(folder, name="00001", tier="128k"):
    media = [
        {"type": "image", "url": f"multimodal/{n}.png", "caption": text}
        for n, text in enumerate(["a red kayak", "a willow"])
    ]
    rounds = [{"round": "S1:1", "user": "Look at my red boat <image><image>", "assistant": "Nice.", "mm": media}]
    rounds.append({"round": "S1:2", "user": "Bye for now.", "assistant": "Goodbye."})
    questions = [
        {"question_id": "a", "type": "SH", "question": "Which tree?", "answer": "willow", "clue": ["S1:1", "S9:9"]},
        {"question_id": "b", "type": "SH", "question": "Which colour?", "answer": "red", "clue": ["S1:1"]},
        {"type": "REF", "question": "Which lake?", "answer": "It was never said.", "clue": []},
        {
            "type": "SUM",
            "question": "Sum up.",
            "answer": "A kayak.",
            "clue": ["S1:1"],
            "nuggets": [{"content": "a kayak"}],
        },
    ]
    path = folder / f"data/{name}/benchmark_{tier}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    sessions = [{"session_id": "S1", "date": "2023-01-15", "dialogues": rounds}]
    path.write_text(json.dumps({"character_profile": {}, "multi_session_dialogues": sessions, "QAs": questions}))
    return path


def test_the_papers_format_keeps_all_media_and_lists_bad_evidence(tmp_path):
    (tmp_path / "multimodal").mkdir()
    (tmp_path / "multimodal/1.png").touch()
    benchmark = read_benchmark(paper_file(tmp_path))
    (talk,) = benchmark.conversations
    assert talk.turns[0].text == "user: Look at my red boat\nassistant: Nice. a red kayak a willow"
    assert [each.path for each in talk.turns[0].media] == [None, tmp_path / "multimodal/1.png"]
    assert benchmark.dropped == [("00001", "a", "S9:9")] and [each.is_refusal for each in talk.questions] == [
        0,
        0,
        1,
        0,
    ]
    paper_file(tmp_path, "00002")
    audit(tmp_path / "data").save(tmp_path / "out")
    filtered = read_benchmark(tmp_path / "out/filtered.json").conversations
    assert [[one.id for one in each.questions] for each in filtered] == [["a", "2", "3"]] * 2
    paper_file(tmp_path, tier="1m")
    with pytest.raises(InputError, match="several tiers"):
        read_benchmark(tmp_path / "data")


def test_the_papers_results(tmp_path):
    rows = [
        {
            "sample_id": "00001",
            "question_id": "a",
            "question": "Which tree?",
            "system_answer": "A willow",
            "retrieved_ids": ["S1:1"],
            "retrieved_texts": ["a red kayak a willow"],
        }
    ]
    (tmp_path / "00001_results.json").write_text(json.dumps(rows))
    options = {"benchmark": paper_file(tmp_path), "retrieved": tmp_path / "00001_results.json"}
    measures = ["recall", "coverage_if_not_empty", "word_overlap"]
    assert evaluate(**options).memories.iloc[-1][measures].tolist() == pytest.approx([1 / 3, 1, 1 / 3])
    assert evaluate(**options, absent="skip").memories.iloc[-1][measures].tolist() == [1, 1, 1]


def test_a_table_however_it_is_saved(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(simulated_samples(2, 2)), encoding="utf-16")
    (tmp_path / "a.csv").write_text("My talks\n\n" + TABLE.rename(columns=str.upper).to_csv(index=False, sep=";"))
    TABLE.to_excel(tmp_path / "a.xlsx", index=False)
    (tmp_path / "two").mkdir()
    for name, rows in TABLE.groupby(TABLE["question"].map({"": "turns"}).fillna("questions")):
        rows.loc[:, (rows != "").any()].to_csv(tmp_path / f"two/{name}.csv", index=False)
    expected = read_benchmark(TABLE).conversations
    for name in ("a.json", "a.csv", "a.xlsx", "two"):
        found = read_benchmark(tmp_path / name).conversations
        assert [(each.turns, each.questions) for each in found] == [(each.turns, each.questions) for each in expected]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", '[{"conversation":\n{', "a.json, line 2, column 2, is not valid JSON"),
        (
            "a.json",
            '[{"conversation": {"session_1": [{"dia_id": "D1:1", "text": ""}]}}]',
            "session_1, turn 1, has no 'speaker'",
        ),
        ("a.json", "[1]", "conversation 1, is not in the expected form"),
        ("a.csv", "id,text\n1,Hi\n1,Ho\n", "the turn id '1' is used 2 times"),
        ("a.csv", "text,question\nHi,Who?\n", "row 2 has both a text and a question"),
        ("a.csv", "text,question,evidence\nHi,,\n,Who?,7\n", "No question has evidence. Such evidence as '7'"),
        ("a.csv", "who,what\na,b\n", "no column 'text'"),
    ],
)
def test_a_broken_file_is_refused_with_its_place(name, text, message, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        evaluate(tmp_path / name)


def test_a_saved_run_of_another_benchmark_is_refused():
    row = {"conversation": "talk-1", "question_id": "0", "question": "Something else?", "text": "x"}
    with pytest.raises(InputError, match="row 0: talk-1 has no question 'Something else"):
        evaluate(TABLE, retrieved=pd.DataFrame([row]))


def test_media_are_described_once_and_never_from_outside_their_folder(tmp_path, monkeypatch):
    described = []
    monkeypatch.setenv("OMNI_NB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(Describer, "_describe", lambda _, media: described.append(media.kind) or f"some {media.kind}")
    (tmp_path / "in").mkdir()
    for name in ("in/a.png", "in/b.wav", "secret.png"):
        (tmp_path / name).write_text(name)
    (tmp_path / "in/a.csv").write_text("text,media\nLook,a.png|b.wav\nAnd,../secret.png\n")
    benchmark = read_benchmark(tmp_path / "in/a.csv")
    for _ in range(2):
        assert [turn.text for turn in Describer().described(benchmark.conversations[0]).turns] == [
            "Look some image some audio",
            "And",
        ]
    assert sorted(described) == ["audio", "image"] and "1 media have no caption" in benchmark.warnings[0]


def test_ids_that_pandas_saved_as_floats_and_capitals_in_a_conversations_name(tmp_path):
    (tmp_path / "a.csv").write_text("conversation,id,text,question,evidence\na,1.0,Hi,,\nA,2.0,Ho,,\na,,,Who?,2.0\n")
    (talk,) = read_benchmark(tmp_path / "a.csv").conversations
    assert talk.clues_of(talk.questions[0])[0].said == "Ho"
