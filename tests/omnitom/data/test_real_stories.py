"""The answers that were worked out beforehand, on twelve real stories and the authors' seven worked examples."""

import subprocess
from collections import Counter
from functools import partial

import pandas as pd
import pytest

from omni_nb.core.errors import InputError
from omni_nb.omnitom.data import public
from omni_nb.omnitom.data.generator import generated_stories
from omni_nb.omnitom.data.inference import Entailment
from omni_nb.omnitom.data.public import BENCHMARK, COUNTS, TWELVE_IDS, examples_in, full_benchmark
from omni_nb.omnitom.data.published import PUBLISHED_EXTRACTION, PUBLISHED_LABELLING
from omni_nb.omnitom.data.stories import read_stories, stories_jsonl
from omni_nb.omnitom.method.beliefs import DIMENSIONS, Attempt, Belief, System
from omni_nb.omnitom.method.extraction import cases_of, extraction_rows, precision_recall_f1
from omni_nb.omnitom.method.judge_trial import (
    agreement_and_kappa,
    agreement_cells,
    contrast_cases,
    contrasts_judged,
    held_out_cells,
)
from omni_nb.omnitom.method.judges import Case, entailment_judge, overlap_judge
from omni_nb.omnitom.method.rivals import copied_beliefs, rivals_on


def mean_f1(system, stories, judge):
    cases = cases_of(system, stories)
    return extraction_rows(cases, judge(list(cases.values())))["f1"].mean()


def test_the_stories(twelve, shared):
    assert [int(story.id) for story in twelve] == list(TWELVE_IDS)
    assert {story.category for story in twelve} == COUNTS.keys()
    assert Counter(each.label("order") for story in twelve for each in story.gold) == {
        "0": 96,
        "1": 145,
        "2": 30,
        "3": 2,
    }
    assert "1 gold belief(s) have the source Narration" in read_stories(shared / "stories.jsonl").warnings[0]


def test_the_rivals_through_the_command(shared, cli, tmp_path):
    cli("omnitom", "score", shared / "stories.jsonl", "--gold", shared / "stories.jsonl", "--out", "out")
    table = (
        pd.read_csv(tmp_path / "out/tables/labelling.csv")
        .set_index(["system", "dimension"])
        .sort_index(level=0, sort_remaining=False)
        * 100
    )
    right = {
        "majority": [51.75, 80.95, 47.36, 55.36, 34.26, 36.84, 91.10, 56.80],
        "actor_rule": [87.76, 80.95, 71.86, 90.86, 34.26, 68.47, 91.10, 75.04],
        "stories": [100] * 8,
    }
    for system, accuracies in right.items():
        assert table.loc[system, "accuracy"][[*DIMENSIONS, "overall"]].tolist() == pytest.approx(accuracies, abs=0.01)
    assert table.loc[("actor_rule", "overall"), ["low", "high"]].tolist() == pytest.approx([71.9, 78.1], abs=0.06)
    f1 = pd.read_csv(tmp_path / "out/tables/extraction.csv").set_index("system")["f1"]
    assert f1.to_dict() == pytest.approx({"stories": 1, "copier": 0.4911}, abs=1e-4)


def test_a_copier_that_knows_only_the_world(twelve):
    lists = {story.id: Attempt(tuple(each for each in copied_beliefs(story) if each.is_fact)) for story in twelve}
    assert mean_f1(System("", lists), twelve, overlap_judge) == pytest.approx(0.2503, abs=1e-4)


def test_the_worked_examples(worked):
    theirs = [precision_recall_f1(each.counts)[2] for each in worked]
    assert theirs == pytest.approx([0.6957, 0.8, 0.8564, 0.4278, 0.4171, 0.3636, 0.6087], abs=1e-4)
    assert all(sum(each.counts[0]) == sum(each.counts[1]) for each in worked)
    counts = overlap_judge([each.case for each in worked])
    ours = [precision_recall_f1(each)[2] for each in counts]
    assert ours == pytest.approx([0.6, 0.88, 0.8372, 0.4091, 0.3673, 0.4091, 0.4615], abs=1e-4)
    cells = agreement_cells(worked, counts)
    assert cells.sum() == 274 and abs(cells[:, [0, 3]].sum() - 228) <= 2  # tied assignments move a row or two
    agreement, kappa = agreement_and_kappa(held_out_cells(worked, overlap_judge)[0])
    assert agreement >= 0.8 and kappa >= 0.6


@pytest.mark.long
def test_entailment(twelve):
    judge = partial(entailment_judge, infer=Entailment())
    assert contrasts_judged(judge(contrast_cases()))["right"].all()
    assert mean_f1(rivals_on(twelve)[2], twelve, judge) <= 0.35
    denied = [Belief(each.actor, f"It is not true that {each.text}") for each in twelve[1].gold]
    assert precision_recall_f1(judge([Case("", tuple(denied), twelve[1].gold)])[0])[2] < 0.1


def test_our_copy_of_the_published_tables(shared):
    for name, ours in {"labelling": PUBLISHED_LABELLING, "extraction": PUBLISHED_EXTRACTION}.items():
        pd.testing.assert_frame_equal(
            pd.read_csv(shared / f"published_{name}.csv", index_col=0).rename_axis(None) / 100, ours
        )


def test_the_download_is_checked_by_its_blob_id_and_its_counts(server, monkeypatch, tmp_path):
    content = stories_jsonl(generated_stories(1, 0))
    address = "/" + BENCHMARK.url.partition("://")[2]
    monkeypatch.setenv("OMNI_NB_MIRROR", server.url)
    (tmp_path / "file").write_bytes(content)
    monkeypatch.setattr(
        public, "BLOB_ID", subprocess.check_output(["git", "hash-object", tmp_path / "file"], text=True).strip()
    )
    server.files[address] = b"Sign in to use this network"
    with pytest.raises(InputError, match="git blob id"):
        full_benchmark()
    server.files[address] = content
    with pytest.raises(InputError, match="where the authors give"):
        full_benchmark()
    monkeypatch.setattr(public, "COUNTS", {"Unseen move": (1, len(generated_stories(1, 0)[0].gold))})
    assert list(full_benchmark().stories) == generated_stories(1, 0)


def test_examples_are_read_as_text_with_their_commas():
    source = (
        'EXAMPLE1_INPUT = """\nStory Narrative:\nA and B meet.\nPrediction Table:\n"""\nEXAMPLE1_OUTPUT = """\n'
        "Prediction Table:\nActor,Belief,MatchCount\nworld,A, B and C meet,1\n"
        'Ground Truth Table:\nA,"B, too, is in",0\n"""'
    )
    assert examples_in(source)[["belief", "match_count"]].values.tolist() == [
        ["A, B and C meet", "1"],
        ["B, too, is in", "0"],
    ]
