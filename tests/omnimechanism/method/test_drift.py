"""The bets hold their level, and each kind of drift is flagged by its own signal."""

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.omnimechanism import Model, monitor
from omni_nb.omnimechanism.method import betting
from omni_nb.omnimechanism.method.betting import Bets


def test_a_bet_on_a_rate_at_its_bound_holds_its_level(monkeypatch):
    monkeypatch.setattr(betting, "LEVEL", 0.2)  # high enough for some alarms to count
    rng = np.random.default_rng(0)
    alarms = 0
    for _ in range(200):
        bets = Bets.on(1)
        bets.play(rng.random((1, 3000)) < 0.3, [[0.3]], [[0.3]], np.arange(3000))
        alarms += bets.first_case is not None
    assert 0 < alarms <= 0.2 * 200


def test_bets_do_not_depend_on_how_the_cases_are_batched():
    happened = np.random.default_rng(0).random((2, 300)) < [[0.1], [0.6]]
    task = ([[0.1], [0.2]], [[0.1], [0.3]])
    whole, single = Bets.on(2), Bets.on(2)
    path = whole.play(happened, *task, np.arange(300))
    assert [single.play(happened[:, [n]], *task, np.array([n]))[0] for n in range(300)] == pytest.approx(path)
    assert (single.first_case, single.event, single.rose) == (whole.first_case, 1, True)


def late(log, **columns):
    """The log with these columns from case 1,501 on."""
    return pd.concat([log.head(1500), log.assign(**columns).tail(-1500)])


def test_unchanged_streams_raise_no_alarm(team, reviews):
    assert not any(monitor(team, reviews(3000, seed).drop(columns="label")).drifted for seed in range(1, 11))


@pytest.mark.parametrize(
    ("columns", "signal", "words", "within"),
    [
        ({"p_spam": lambda log: 0.3 + 0.4 * log["p_spam"]}, "scores", "probability|confidence", 200),
        ({"site": "east"}, "scores", "unlike", 20),
        ({"method": "ai_alone"}, "share_asked", "fewer cases are asked", 200),
        ({"response": lambda log: log["response"].replace("spam", "ham")}, "answers", "forecast", 200),
        ({"response": lambda log: log["response"].mask(log["reviewer"] == "r1", "ham")}, "answers", "forecast", 700),
    ],
    ids=["a swapped model", "a new category", "nobody is asked", "rubber stamps", "one rubber stamp"],
)
def test_a_late_change_is_flagged_soon(team, reviews, columns, signal, words, within):
    table = monitor(team, late(reviews(3000, seed=1), **columns)).table.set_index("signal")
    assert table["first_case"].min() > 1500 and table["first_case"][signal] <= 1500 + within
    assert table["change"].str.contains(words)[signal]


def test_the_command_needs_only_the_cases(team, reviews, cli, tmp_path):
    team.save(tmp_path / "model")
    late(reviews(2000, seed=1), p_spam=0.5)[["p_spam", "site"]].to_csv(tmp_path / "log.csv", index=False)
    done = cli(*"omnimechanism monitor model log.csv --out watched".split())
    table = pd.read_csv(tmp_path / "watched/tables/drift.csv")
    assert list(table.columns[:3]) == ["signal", "drifted", "first_case"] and table["drifted"].tolist() == [1, 1, 0]
    assert "no column 'method'" in done.stdout


def test_strange_methods_are_refused_and_strange_reviewers_set_aside(team, reviews):
    log = reviews(200, seed=1)
    with pytest.raises(InputError, match="'phone' is not one of the methods"):
        monitor(team, log.replace("review", "phone"))
    assert "whom the model knows" in monitor(team, log.replace("r2", "r9")).warnings[0]
    assert "did not have them: 'skip'" in monitor(team, log.replace({"response": {"ham": "skip"}})).warnings[0]


def test_an_older_model_says_why_it_cannot_be_watched(root):
    with pytest.raises(InputError, match="fit it again"):
        monitor(Model.load(root / "tests/formats/omnimechanism-1"), pd.DataFrame({"x1": [0]}))
