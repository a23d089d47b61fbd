"""Cases one at a time."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omni_nb import InputError
from omni_nb.omnimechanism import Queue, decide, monitor, simulate_log
from omni_nb.omnimechanism.method.mechanisms import Outlook, chosen, within_budget
from omni_nb.omnimechanism.method.pacing import Pacer

UNSURE = {"p_spam": 0.5, "site": "north"}


def tickets_of(queue, cases):
    return pd.DataFrame([asdict(queue.decide(case)) for case in cases.to_dict("records")])


@settings(derandomize=True, deadline=None, max_examples=8)
@given(st.integers(0, 10**6), st.sampled_from([0.1, 0.4]), st.sampled_from([1e-3, 1, 1e4]), st.booleans())
def test_a_stream_never_overspends_and_nearly_matches_a_batch(seed, share, unit, tied):
    rng = np.random.default_rng(seed)
    doubt = rng.choice([0.05, 0.3], 3000) if tied else rng.exponential(0.1, 3000)
    value = doubt * np.array([[1], [0.4], [0.2]])
    costs = unit * np.array([0, 1, 2.0])
    pacer = Pacer.starting(share * unit, 3)
    method = []
    for each in value.T:
        method.append(pacer.choose(each, costs, rng.random()))
        pacer.spent += costs[method[-1]]
        assert pacer.spent <= pacer.budget * pacer.cases * (1 + 1e-9)
    assert pacer.spent >= 0.93 * pacer.budget * 3000
    batch = within_budget(Outlook(np.zeros((1, 3000)), value), costs, share * unit).method
    assert (doubt - chosen(value, np.array(method))).sum() > 0.92 * (doubt - chosen(value, batch)).sum()


@pytest.mark.filterwarnings("ignore:The answers have drifted")
def test_without_a_budget_a_queue_decides_as_a_batch_does(model):
    cases = simulate_log(60, seed=1)
    task = {
        "cost": {"hidden": 0.1, "shown": "confidence", "explained": 0.15},
        "loss": [[0, 1, 1], [3, 0, 1], [3, 1, 0]],
    }
    batch = decide(model, cases, **task)
    queue = Queue(model, **task)
    tickets = [queue.decide(case) for case in cases.itertuples()]
    assert [ticket.method for ticket in tickets] == batch.table["method"].tolist()
    assert [ticket.expected_loss for ticket in tickets] == pytest.approx(
        batch.table["expected_loss"].tolist(), abs=1e-5
    )
    assert [queue.final(ticket, "b") for ticket in tickets] == batch.final(["B"] * 60).tolist() and not queue.waiting


def test_a_case_may_come_in_any_shape(team):
    row = pd.DataFrame([UNSURE])
    text = next(csv.DictReader(io.StringIO('P_Spam,Site\n"0,5", North\n')))
    shapes = [UNSURE, row, row.iloc[0], next(row.itertuples()), text]
    assert len({Queue(team, cost=0.05).decide(case) for case in shapes}) == 1


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ({"site": "north"}, "p_spam"),
        (UNSURE | {"p_spam": "high"}, "not a number"),
        (UNSURE | {"p_spam": np.inf}, "finite"),
        (UNSURE | {"p_spam": [0.5, 0.6]}, "one value"),
        (pd.DataFrame([UNSURE] * 2), "one case at a time"),
        ([0.5, "north"], "dictionary"),
    ],
)
def test_a_bad_case_is_refused_and_changes_nothing(team, case, message):
    queue = Queue(team, cost=1, budget=0.5)
    with pytest.raises(InputError, match=message):
        queue.decide(case)
    assert queue.decide(UNSURE).number == 1


def test_a_case_unlike_the_log_gets_no_decision_and_earns_no_budget(team):
    queue = Queue(team, cost=1, budget=0.5)
    tickets = [queue.decide(UNSURE | {"p_spam": 50}) for _ in range(3)]
    assert all("outside 0 to 1" in each.problem and queue.final(each) is None for each in tickets)
    assert not queue.decide(UNSURE).asks


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cost": {"review": 1, "ai_alone": 0.1}, "budget": 0.5}, "must be free"),
        ({"cost": 1, "budget": -1}, "at least 0"),
        ({"cost": 1, "budget": 0.1, "explore": 0.2}, "Explore less"),
        ({"cost": [1, 2]}, "must be a number"),
        ({"cost": {"r1": 1}}, "No cost"),
    ],
)
def test_a_bad_task_is_refused_at_once(team, options, message):
    with pytest.raises(InputError, match=message):
        Queue(team, **options)


def test_busy_reviewers_are_passed_over(team):
    queue = Queue(team, cost=0.01)
    assert [queue.decide(UNSURE, busy=busy).reviewer for busy in (None, "r1", ["review"])] == ["r1", "r2", None]


def test_a_ticket_stays_open_until_it_has_one_good_answer(team):
    queue = Queue(team, cost=0.01)
    ticket = queue.decide(UNSURE)
    with pytest.raises(InputError, match="Choose from: ham, spam"):
        queue.final(ticket, "maybe")
    assert queue.waiting == [1] and queue.final(1, "Spam") == "spam"
    with pytest.raises(InputError, match="not open"):
        queue.final(ticket, "ham")


@pytest.mark.filterwarnings("ignore:The answers have drifted")
def test_a_loaded_queue_goes_on_exactly(team, reviews, tmp_path):
    cases = reviews(500, seed=1)
    queue = Queue(team, cost=1, budget=0.2, explore=0.1, seed=3)
    tickets_of(queue, cases.head(200))
    queue.save(tmp_path / "queue")
    Queue.load(tmp_path / "queue").save(tmp_path / "queue")
    again = Queue.load(tmp_path / "queue")
    assert tickets_of(again, cases.tail(300)).equals(tickets_of(queue, cases.tail(300)))
    assert [again.final(n, "ham") for n in again.waiting] == [queue.final(n, "ham") for n in queue.waiting]
    assert repr(again) == repr(queue) and again.drift.equals(queue.drift)


def test_a_queue_and_a_model_do_not_replace_each_other(team, tmp_path):
    team.save(tmp_path / "model")
    with pytest.raises(InputError, match="omnimechanism fit"):
        Queue(tmp_path / "model", cost=1).save(tmp_path / "model")
    with pytest.raises(InputError, match="Queue.save"):
        Queue.load(tmp_path / "model")


def test_an_exploring_queue_keeps_its_budget_and_writes_true_propensities(team, reviews):
    queue = Queue(team, cost=1, budget=0.3, explore=0.18)
    tickets = tickets_of(queue, reviews(2500, seed=1))
    assert 0.95 * 0.3 <= queue.spent <= 0.3 and (tickets["cost"].cumsum() <= 0.3 * tickets["number"] + 1e-9).all()
    chance = tickets["propensity"] * tickets["reviewer_propensity"].fillna(1)
    weights = (1 / chance).groupby(tickets["reviewer"].fillna("nobody")).sum() / 2500
    assert weights.to_numpy() == pytest.approx(1, abs=0.25)


def test_a_queue_warns_once_and_agrees_with_the_monitor(team, reviews):
    cases = reviews(500, seed=1)
    cases.loc[300:, "p_spam"] = 0.5
    queue = Queue(team, cost=0.05)
    rows = []
    with pytest.warns(UserWarning, match="drifted") as caught:
        for case in cases.to_dict("records"):
            ticket = queue.decide(case)
            queue.final(ticket, "ham")
            rows.append(case | {"method": ticket.method, "reviewer": ticket.reviewer, "response": "ham"})
    assert len(caught) == len(queue.warnings) == 3
    assert queue.drift.equals(monitor(team, pd.DataFrame(rows)).table)


def test_threads_share_one_budget(team, reviews):
    queue = Queue(team, cost=1, budget=0.1)
    with ThreadPoolExecutor(4) as pool:
        tickets = list(pool.map(queue.decide, reviews(400, seed=1).to_dict("records")))
    assert sorted(ticket.number for ticket in tickets) == list(range(1, 401)) and 0.08 < queue.spent <= 0.1


def test_a_model_of_format_1_runs_a_queue_unwatched(root):
    folder = root / "tests/formats/omnimechanism-1"
    expected = pd.read_csv(folder / "expected.csv")
    queue = Queue(folder, cost=0.05)
    assert tickets_of(queue, expected)["method"].equals(expected["method"]) and "fit it again" in queue.warnings[0]


def test_a_queue_of_format_1_goes_on_as_it_did(root):
    folder = root / "tests/formats/omnimechanism-3"
    expected = pd.read_csv(folder / "expected_tickets.csv")
    queue = Queue.load(folder)
    assert queue.waiting and queue.final(queue.waiting[0], "A")
    tickets = tickets_of(queue, expected)
    for column in ("number", "method", "reviewer"):
        assert tickets[column].fillna("").tolist() == expected[column].fillna("").tolist()


def test_a_ticket_that_nobody_answers_can_be_cancelled(team):
    queue = Queue(team, cost=0.01)
    alone = Queue(team, cost=1).decide(UNSURE).decision
    assert queue.cancel(queue.decide(UNSURE)) == alone and not queue.waiting and queue.spent == 0.01
