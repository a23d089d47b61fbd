"""Figures on LoCoMo, against those of an independent prototype."""

import gzip
import json
import zipfile
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from omni_nb.omnimembench import audit, evaluate
from omni_nb.omnimembench.data import public
from omni_nb.omnimembench.data.readers import read_benchmark
from omni_nb.omnimembench.experiments.judging import judge_experiment, with_overlap
from omni_nb.omnimembench.experiments.retrieval import contest_scores
from omni_nb.omnimembench.method.history import Entry
from omni_nb.omnimembench.method.memories import BM25
from omni_nb.omnimembench.method.tiers import renamed
from omni_nb.omnimembench.method.word_judge import judged_by_ids

# Sessions, turns, captions and questions; then BM25's recall at 1, 5, 10 and 25.
RIGHT = {
    "conv-26": (19, 419, 116, 150, [0.1850, 0.4200, 0.4922, 0.6033]),
    "conv-41": (32, 663, 131, 152, [0.2500, 0.4481, 0.5106, 0.6490]),
    "conv-42": (29, 629, 119, 199, [0.2462, 0.4510, 0.5340, 0.6082]),
    "conv-43": (29, 680, 164, 178, [0.2636, 0.4761, 0.5400, 0.6388]),
    "conv-44": (28, 675, 156, 123, [0.1923, 0.3624, 0.4667, 0.5717]),
    "conv-47": (31, 689, 109, 150, [0.1994, 0.3939, 0.4806, 0.5728]),
    "conv-48": (30, 681, 142, 191, [0.2730, 0.4706, 0.5244, 0.5733]),
    "conv-49": (25, 509, 92, 156, [0.1952, 0.4096, 0.5072, 0.5900]),
    "conv-50": (30, 568, 125, 156, [0.2532, 0.4274, 0.4952, 0.5924]),
}


def near(value):
    return pytest.approx(value, abs=0.0005)


def as_entries(turns, cited=True):
    return [Entry(turn.text, (turn.id,) * cited) for turn in turns]


def recalls(conversation, entries, k=10):
    memory = BM25(entries)
    asked = [each for each in conversation.questions if each.has_evidence]
    return [np.mean(judged_by_ids(each, memory.search(each.text, k)).covered) for each in asked]


def overall(nine, entries_of, k=10):
    return np.mean([value for each in nine for value in recalls(each, entries_of(each), k)])


def test_counts_and_bm25(nine):
    for each in nine:
        *counts, recall = RIGHT[each.id]
        captions = sum(bool(one.caption) for turn in each.turns for one in turn.media)
        asked = sum(one.has_evidence for one in each.questions)
        assert [len({turn.session for turn in each.turns}), len(each.turns), captions, asked] == counts
        assert [np.mean(recalls(each, as_entries(each.turns), k)) for k in (1, 5, 10, 25)] == near(recall)
    assert [overall(nine, lambda each: as_entries(each.turns), k) for k in (1, 5, 10, 25)] == near(
        [0.2318, 0.4328, 0.5085, 0.6008]
    )
    categories = Counter(one.category for each in nine for one in each.questions)
    assert categories == {"multi-hop": 271, "temporal": 295, "open-domain": 96, "single-hop": 797, "adversarial": 422}
    assert sum(len(each.facts) for each in nine) == 2372


def test_without_captions_over_facts_and_with_the_others_appended(nine):
    assert overall(nine, lambda each: as_entries(each.without_media().turns)) == near(0.5145)
    assert [overall(nine, lambda each: each.facts, k) for k in (10, 1000)] == near([0.5173, 0.8095])

    def appended(host, names_of):
        others = [turn for other in nine if other is not host for turn in renamed(other.turns, names_of(other))]
        return as_entries(host.turns) + as_entries(others, cited=False)

    assert overall(nine, lambda host: appended(host, lambda _: {})) == near(0.4611)


def test_the_others_under_the_hosts_names(nine, shared):
    samples = json.loads((shared / "locomo9.json").read_bytes())
    names = {each["sample_id"]: [each["conversation"][f"speaker_{side}"] for side in "ab"] for each in samples}

    def appended(host):
        others = [
            renamed(each.turns, dict(zip(names[each.id], names[host.id], strict=True)))
            for each in nine
            if each is not host
        ]
        return as_entries(host.turns) + as_entries([turn for turns in others for turn in turns], cited=False)

    assert overall(nine, appended) == near(0.3948)


def test_evaluate_meets_its_targets_without_a_model(shared):
    result = evaluate(shared / "locomo9.json", "facts", wrong_answers=shared / "judged_answers.csv.gz")
    memories = result.memories.set_index("memory")
    assert memories.loc["bm25", ["recall", "precision"]].tolist() == near([0.5085, 0.0614])
    assert (result.questions.query("memory == 'bm25'")["recall"].dropna() > 0).mean() == near(0.5663)
    assert memories["recall"]["neighbours"] >= 0.57 and set(memories["questions"]) == {1455}
    assert abs(memories["clue_coverage"]["facts"] - memories["recall"]["facts"]) < 0.05
    assert result.judge.set_index("check")["items"]["rejects the known wrong answers"] == 422 + 2 * 1459
    assert {"D", "D:11:26"} <= set(result.dropped_evidence["evidence"])
    assert set(result.misses.query("memory == 'facts'")["stage"]) == {
        "not stored",
        "not retrieved",
        "retrieved without the answer",
    }
    assert set(result.misses.query("memory == 'bm25'")["stage"]) == {"not retrieved"}


def test_the_word_judge_on_conversations_that_it_was_not_fitted_to(nine):
    measured = judge_experiment(nine, "", seed=0).measured
    assert measured["judge_agrees"][0] >= 0.75 and abs(measured["judge_mean"][0]) <= 0.05


@pytest.mark.long
def test_recall_with_minilm(nine):
    assert contest_scores(nine, ["hybrid"]).query("memory == 'hybrid'")["recall"].mean() >= 0.62


def test_judged_answers_and_known_errors(nine, shared):
    judged = with_overlap(public.judged_answers(str(shared))[0], nine)
    assert len(judged) == 8754 and judged.groupby("run")["truth"].sum().tolist() == [1349, 1198, 1162, 1086, 155, 895]
    real = judged[~judged["run"].str.startswith("wrong")]
    assert (real["truth"] == real["verdict"]).mean() == pytest.approx(0.852, abs=0.002)
    errors = pd.read_csv(shared / "known_errors.csv", dtype=str)
    asked = {(each.id, one.id) for each in nine for one in each.questions}
    assert len(errors) == 149 and (errors["error"] == "WRONG_CITATION").sum() == 54
    assert set(zip(errors["conversation"], errors["question"], strict=True)) <= asked


@pytest.mark.parametrize(
    ("name", "entries", "correct"),
    [("dryrun_hybrid_smoke", {10}, 83), ("canary_PRO_p100_k25", {24, 25}, 100), ("canary_PRO_v2", {24, 25}, 87)],
)
def test_a_real_systems_runs(name, entries, correct, shared):
    path = shared / f"runs/{name}.json.gz"
    rows = json.loads(gzip.decompress(path.read_bytes()))["per_question"]
    assert sum(row["score"] for row in rows if row["category_int"] < 5) == correct
    result = evaluate(shared / "locomo9.json", retrieved=path, k=25)
    theirs = result.questions.query("memory == @name")
    assert len(theirs) == 199 and set(theirs["entries"]) == entries and (~theirs["refusal"]).sum() == 152
    memories = result.memories.set_index("memory")
    assert np.isnan(memories["recall"][name]) and 0.3 < memories["clue_coverage"][name] < 1
    assert memories["recall"]["bm25"] == near(0.6033) and "not accuracy" in repr(result)


def test_the_filter_finds_leaks_and_run_twice_finds_no_more(shared, tmp_path):
    result = audit(shared / "locomo9.json")
    assert (result.leaks["found_in"] == "evidence").sum() == pytest.approx(282, abs=10)  # we count numbers as words too
    result.save(tmp_path / "out")
    assert audit(tmp_path / "out/filtered.json").leaks.empty
    leaked = set(zip(result.leaks["conversation"], result.leaks["question"], strict=True))
    for before, after in zip(
        *(read_benchmark(path).conversations for path in (shared / "locomo9.json", tmp_path / "out/filtered.json")),
        strict=True,
    ):
        assert after == replace(
            before, questions=tuple(one for one in before.questions if (before.id, one.id) not in leaked)
        )


@pytest.mark.long
def test_real_models_describe_a_picture_a_sound_and_a_video(shared, tmp_path):
    import av
    from PIL import Image, ImageDraw

    picture = Image.new("RGB", (256, 256), "white")
    ImageDraw.Draw(picture).ellipse((50, 50, 200, 200), "red")
    with av.open(tmp_path / "a.mp4", "w") as video:
        stream = video.add_stream("mpeg4", rate=1, width=256, height=256)
        video.mux(stream.encode(av.VideoFrame.from_image(picture)) + stream.encode())
    picture.save(tmp_path / "a.png")
    with zipfile.ZipFile(shared / "spoken_digits.zip") as archive:
        assert len(archive.namelist()) == 300
        (tmp_path / "a.wav").write_bytes(archive.read("3_lucas_0.wav"))
    turns = pd.DataFrame({"media": ["a.png", "a.mp4", "a.wav"], "text": ""})
    questions = pd.DataFrame(
        {"question": ["Colour?", "Colour again?", "Number?"], "answer": ["red", "red", "three"], "evidence": [1, 2, 3]}
    )
    told = []

    class Listener(BM25):
        def add(self, turn):
            told.append(turn)

    evaluate([turns, questions], Listener(), media_dir=tmp_path)
    assert all(word in turn.text.lower() for word, turn in zip(questions["answer"], told, strict=True)), told
