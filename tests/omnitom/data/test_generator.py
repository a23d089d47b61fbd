"""The gold of a generated story follows from its text."""

import re
from collections import Counter

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from omni_nb.omnitom.data.generator import PLOTS, generated_stories
from omni_nb.omnitom.data.stories import read_stories, stories_jsonl, stories_table


def replayed(text, chain):
    """Where a chain thinks the thing is, by passing each mind only the events that the one before it knows it saw."""
    people = re.search(r"(\w+), (\w+) and (\w+) are in", text).groups()
    present = set(people)
    events = []
    for sentence in text.split(". ")[3:-1]:
        subject = sentence.split()[0]
        if " leaves " in sentence:
            present.remove(subject)
        elif told := re.search(r"finds (\w+) .* in the (\w+)", sentence):
            events.append((told[2], {subject, told[1]}, None, subject))
        else:
            watcher = re.search(r"while (\w+)", sentence)
            events.append((re.search(r"to the (\w+)", sentence)[1], set(present), watcher and watcher[1], None))
    for person in chain:
        events = [
            (place, open_to, None, teller)
            for place, open_to, watcher, teller in events
            if person in open_to | {watcher}
        ]
    return [place for place, _, _, teller in events if not teller or set(chain) - {teller}][-1]


@given(st.integers(0, 10**6))
def test_every_belief_agrees_with_a_replay_of_the_text(seed):
    for story in generated_stories(len(PLOTS), seed):
        minds = [each for each in story.gold if not each.is_fact]
        assert Counter(each.label("order") for each in minds) == {"1": 3, "2": 6, "3": 12}
        for each in minds:
            chain = [each.actor, *re.findall(r"(\w+) thinks", each.text)]
            place = each.text.split()[-1]
            assert place == replayed(story.text, chain)
            assert each.label("truth_status") == str(place == replayed(story.text, chain[1:]))


def test_stories_come_back_from_both_formats_and_differ_by_seed(tmp_path):
    stories = generated_stories(20, 3)
    (tmp_path / "a.jsonl").write_bytes(stories_jsonl(stories))
    stories_table(stories).sample(frac=1, random_state=0).sort_index().to_csv(tmp_path / "a.csv", index=False, sep=";")
    for source in (tmp_path / "a.jsonl", tmp_path / "a.csv", pd.read_csv(tmp_path / "a.csv", sep=";")):
        assert list(read_stories(source).stories) == stories
    assert not {each.text for each in stories} & {each.text for each in generated_stories(20, 4)}
    assert {each.label("context") for story in stories for each in story.gold} == {"Neutral", "Temporal", "Deceptive"}
