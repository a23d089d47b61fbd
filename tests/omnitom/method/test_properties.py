"""What must hold for any story, and for replies as models really write them."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from omni_nb.omnitom.data.generator import generated_stories
from omni_nb.omnitom.method.beliefs import DIMENSIONS, Attempt, Belief, Story, System
from omni_nb.omnitom.method.extraction import precision_recall_f1, wrong_actor_count
from omni_nb.omnitom.method.judges import Case, counts_of, entailed_pairs, overlap_judge, overlap_pairs
from omni_nb.omnitom.method.labelling import label_rows, labelling_summary, story_accuracies
from omni_nb.omnitom.method.model_judge import read_matches
from omni_nb.omnitom.method.replies import read_reply
from omni_nb.omnitom.method.rivals import actor_rule, copied_beliefs, rivals_on

stories = st.builds(lambda seed, plot: generated_stories(5, seed)[plot], st.integers(0, 10**6), st.integers(0, 4))
COLUMNS = ["actor", "belief", "order"]


def scores(predicted, gold):
    return precision_recall_f1(overlap_judge([Case("", tuple(predicted), gold)])[0])


def accuracy(predicted, story):
    system = System("", labelled={story.id: Attempt(tuple(predicted))})
    return story_accuracies(label_rows(system, [story]))["overall"].item()


@given(stories, st.randoms())
def test_gold_scores_one_in_any_order_and_nothing_scores_zero(story, random):
    def never(pairs):
        assert not pairs
        return np.array([])

    shuffled = tuple(random.sample(story.gold, len(story.gold)))
    assert scores(shuffled, story.gold) == (1, 1, 1) and accuracy(shuffled, story) == 1
    assert len(entailed_pairs(shuffled, story.gold, never)) == len(story.gold)
    assert scores([], story.gold) == (0, 0, 0) and accuracy([], story) == 0


@given(stories)
def test_strangers_score_zero_and_repeats_halve_precision(story):
    assert scores([replace(each, actor="Zed") for each in story.gold], story.gold) == (0, 0, 0)
    assert scores(story.gold * 2, story.gold)[:2] == (0.5, 1)


@given(stories, st.randoms())
def test_f1_counts_pairs_whatever_the_order_of_the_rows(story, random):
    copied = copied_beliefs(story)
    case = Case("", tuple(random.sample(copied, len(copied))), story.gold)
    pairs = overlap_pairs(copied, story.gold)
    assert overlap_judge([case])[0][1] == counts_of(case, pairs)[1]
    assert scores(copied, story.gold)[2] == pytest.approx(2 * len(pairs) / (len(copied) + len(story.gold)))


def test_rows_join_by_occurrence_and_a_reworded_one_is_wrong_in_all():
    first, second, other = (
        replace(each, text=text) for each, text in zip(generated_stories(1, 0)[0].gold, "aab", strict=False)
    )
    second = replace(second, labels=actor_rule(Belief("A", "")))
    story = Story("1", "", (first, second, other))
    assert accuracy(
        [replace(first, text="A.", actor="The World"), second, replace(other, text="b too")], story
    ) == pytest.approx(2 / 3)
    assert accuracy([second, first, other], story) < 1


def test_macro_f1_is_scikit_learn_s():
    stories = generated_stories(10, 0)
    rows = label_rows(rivals_on(stories)[1], stories)
    ours = labelling_summary(rows).set_index("dimension")["macro_f1"]
    for name, part in rows.groupby("dimension"):
        assert ours[name] == pytest.approx(
            f1_score(part["gold"], part["given"], labels=part["gold"].unique(), average="macro")
        )


def test_a_belief_in_the_wrong_head_is_counted_once():
    gold = (Belief("Sally", "It is in the basket"), Belief("Anne", "Sally has left"))
    case = Case("", (Belief("Anne", "It is in the basket"),) * 2, gold)
    assert wrong_actor_count(case, overlap_judge([case])[0]) == 1


ROWS = "world | The sign says IN | OUT | 0\nSally | It is in the basket | 1"


@pytest.mark.parametrize(
    "reply",
    [
        ROWS,
        f"Actor | Belief | Order\n{ROWS}\n",
        "Here you are | enjoy | really:\n```markdown\nActor | Belief | Order\n--- | --- | "
        f"---\n{ROWS}\n```\nHope it helps!",
        f"<think>\nActor | Belief | Order\nAnne | A draft | 1\n</think>\n{ROWS}",
        f"Anne | A draft | 1</think>{ROWS}",
        f"```\n{ROWS}```",
        f"Character | Belief | Depth\n{ROWS}",
        f"Actor | Belief\nSally | An echo\n\nActor | Belief | Order (0-3)\n{ROWS}",
        f"Actor | Belief | Order\nSally | It is in the basket | 2\nFinal table:\nActor | Belief | Order\n{ROWS}",
        "| **Actor** | **Belief** | **Order** |\r\n|:--|:--|:-:|\r\n| world | The sign says IN \\| OUT | 0 |\r\n"
        "\r\nActor|Belief|Order\r\n| **Sally** | It is in the basket | 1 |",
        "# | Order | Actor | Belief\n1 | 0 | world | The sign says IN | OUT\n2 | 1 | Sally | It is in the basket",
        "1. world | The sign says IN | OUT | 0\n2. Sally | It is in the basket | 1 | because she left",
        "1 | Narrator | The sign says IN | OUT | 0\n2 | Sally | It is in the basket | 1",
        "World (narrator) | The sign says IN | OUT | 0\nActor | Belief | Order\nSally | It is in the basket | 1",
        f"{ROWS}\n\nFormat used:\nActor | Belief | Order",
        f"Who | Proposition | Order\n{ROWS}\n\nKey: 0 = fact | 1 = belief | 2 = nested",
        f"Anne | A draft | 1\n\n**Final answer:**\n{ROWS}\nThat is my final answer.",
        f"[THINK]\nAnne | A draft | 1\n[/THINK]\n{ROWS}\n<think>Done.</think>",
    ],
)
def test_replies_as_models_write_them(reply):
    read = [(each.actor, each.text, each.label("order")) for each in read_reply(reply, COLUMNS)]
    assert read == [("world", "The sign says IN | OUT", "0"), ("Sally", "It is in the basket", "1")]


@pytest.mark.parametrize(
    "reply", ["", "Sally is wrong.", "Either this | or that", "I cannot.\nActor | Belief | Order", f"<think>{ROWS}"]
)
def test_a_reply_with_no_table(reply):
    assert read_reply(reply, COLUMNS) is None


def test_labels_keep_their_places_beside_a_bar_and_a_missing_cell():
    reply = "A | x | y | 1st | TRUE | private. | Implicit | physical state | Memory | Neutral\nB | z | 2 | False"
    first, second = read_reply(reply, ["actor", "belief", *DIMENSIONS])
    assert first == Belief(
        "A", "x | y", ("1", "True", "Private", "Implicit", "Contents/Physical State", "Memory", "Neutral")
    )
    assert second.labels == ("2", "False", "", "", "", "", "")


@pytest.mark.parametrize(
    "reply",
    [
        "no",
        "{}",
        '{"matches": [[1, 99]]}',
        '{"matches": [[0, 1]]}',
        '{"matches": [1, 1]}',
        '{"matches": [[1, 1], [1, 2], [1, 3], [1, 4]]}',
    ],
)
def test_a_judge_s_bad_reply_is_no_score(reply):
    gold = generated_stories(1, 0)[0].gold
    assert read_matches(reply, Case("", gold, gold)) is None


def test_an_empty_actor_is_the_one_above_and_a_narrator_may_be_a_character():
    reply = "| Narrator | It is mine | 1 |\n| | It is red | 1 |\n| Anne | It is hers | 1 |\n| '' | It is blue | 1 |"
    assert [each.actor for each in read_reply(reply, COLUMNS)] == ["Narrator", "Narrator", "Anne", "Anne"]


def test_a_lax_judge_cannot_match_across_actors_or_count_a_repeat():
    gold = Belief("Sally", "It is here"), Belief("Anne", "It is there")
    predicted = gold[0], gold[0], Belief("Sally", "It is there"), Belief("Annie", "It is there")
    reply = '{"matches": [[1, 1], [2, 1], [3, 2], [4, 2]]}'
    assert read_matches(reply, Case("", predicted, gold)) == ((1, 0, 0, 1), (1, 1))
