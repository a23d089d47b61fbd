"""The results that the project promises on real queues, from five draws of the prepared copies."""

import pytest

from omni_nb.core.seeds import spawn_seeds
from omni_nb.omnimechanism.experiments.deployment import stream_trial, swap_trial
from omni_nb.omnimechanism.experiments.queue_policies import (
    BOOSTED,
    DEFAULT,
    SIMPLE_RIVAL,
    score_draws,
    score_policies,
    score_repairs,
)
from omni_nb.omnimechanism.experiments.queue_trials import (
    FEW_IMAGES,
    FOREIGN_MESSAGES,
    MESSAGES,
    NAIVE_TWEETS,
    draw_trials,
    fit_queue,
)
from omni_nb.omnimechanism.experiments.real_queues import load_queues

pytestmark = pytest.mark.long
SEEDS = spawn_seeds(0, 5)


@pytest.fixture(scope="module")
def tables(collaboration):
    return {name: sheet.table for name, sheet in load_queues(collaboration).items()}


def test_500_cases_are_enough_on_cifar(tables):
    risks = (
        score_draws(score_policies, tables, [FEW_IMAGES], SEEDS, 1).groupby(["seed", "policy"])["risk"].mean().unstack()
    )
    assert risks[DEFAULT].mean() <= 0.04 and (risks[DEFAULT] - risks[SIMPLE_RIVAL]).max() < 0.002


def test_boosting_repairs_naive_bayes(tables):
    scores = score_draws(score_repairs, tables, [NAIVE_TWEETS], SEEDS[:1], 1)
    means = scores.groupby("policy")[["risk", "worst_subgroup"]].mean()
    assert (means.loc[BOOSTED] <= [0.085, 0.035]).all() and (means.loc["As it is"] > 0.1).all()


def test_a_stream_holds_its_budget(tables):
    (trial,) = draw_trials(tables["cifar10h"], FEW_IMAGES, SEEDS[0])
    spent, error, in_a_batch = stream_trial(trial, fit_queue(trial.log, FEW_IMAGES, SEEDS[0]))[0].values()
    assert 0.095 <= spent <= 0.1 and error < in_a_batch + 0.002


def test_a_swapped_model_is_flagged(tables):
    trial = next(draw_trials(tables["convabuse"], MESSAGES, SEEDS[0]))
    (delay,) = swap_trial(trial, fit_queue(trial.log, MESSAGES, SEEDS[0]), FOREIGN_MESSAGES, after=400)[0].values()
    assert 0 < delay <= 200
