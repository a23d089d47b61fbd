"""What must hold exactly of the task, the models and the methods."""

from copy import deepcopy
from dataclasses import asdict, replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from omni_nb.rl4f.data.tables import read_log
from omni_nb.rl4f.method.controllers import steady_gain, weighted_actions
from omni_nb.rl4f.method.coordinates import Rows, coordinates_of, principal_axes
from omni_nb.rl4f.method.experience import Experience
from omni_nb.rl4f.method.fitting import fit_models
from omni_nb.rl4f.method.layers import Descent, Networks, flattened, generator_from
from omni_nb.rl4f.method.learners import CQL, SAC, Sizes, drawn_by_softmax, expectile_loss
from omni_nb.rl4f.method.logs import Columns, log_of
from omni_nb.rl4f.method.plants import ModelPlant, Replay, fly
from omni_nb.rl4f.method.standings import crossed_mean
from omni_nb.rl4f.method.task import episodes_of, task_for
from omni_nb.rl4f.method.tuning import SETTINGS, School, train_one


def as_log(table):
    return read_log(table, ["x", "u", ""]).log


@pytest.fixture(scope="module")
def school(first_order):
    log = as_log(first_order(rows=200))
    fitted = fit_models(log.only(log.run < 8), log.only(log.run >= 8), {"u": (-1, 1)}, 10, 0)
    return School(
        fitted, log, task_for(log, fitted.coordinates, (("x",),)), episodes_of(log, 4), Sizes(updates=400, width=32)
    )


def experience_of(school):
    return Experience(school.task, Rows(school.log, school.task.coordinates), school.fitted.dynamics(), 0)


@given(st.integers(0, 999))
def test_the_reward_is_minus_a_profiles_squared_error_and_zero_only_on_target(seed):
    rng = np.random.default_rng(seed)
    profiles = rng.normal(size=(60, 3)) @ rng.normal(size=(3, 16))
    names = tuple(f"x{place}" for place in range(16))
    log = log_of(Columns(names, ("u",)), np.column_stack([profiles, rng.normal(size=60)])[None])
    task = task_for(log, coordinates_of(log, {}), (names,))
    reward = task.reward(task.coordinates.encode(profiles), task.goal(profiles[0])).numpy()
    assert reward[0] == pytest.approx(0, abs=1e-8) and (reward[1:] < -1e-6).all()
    assert -reward * task.scale[0] ** 2 == pytest.approx(((profiles - profiles[0]) ** 2).mean(1), abs=1e-3)
    gaps, axes = profiles - profiles[0], principal_axes(profiles, 1 - 1e-9)
    assert ((gaps @ axes) ** 2).sum(1) == pytest.approx((gaps**2).sum(1))


def test_a_first_order_plant_gives_back_its_coefficients_and_gain(school):
    linear, spread = school.fitted.linear, school.task.coordinates.spread[0]
    assert (school.fitted.chosen, linear.lags) == ("linear", 1)
    assert [linear.weight[0, 0], linear.weight[1, 0] * spread] == pytest.approx([0.9, 0.1], abs=1e-5)
    assert steady_gain(linear, Rows(school.log, school.task.coordinates), school.task) * spread == pytest.approx(
        1, abs=1e-3
    )


def test_pi_leaves_no_steady_error_even_with_a_bias_it_does_not_know(school):
    pi = train_one(school, "pi", 0.1, 0).controller
    pi.reset(np.zeros((1, 1)))
    x = np.zeros((1, 1))
    for _ in range(300):
        x = 0.9 * x + 0.1 * pi.act(x, np.array([[0.4]])) - 0.02
    assert x.item() == pytest.approx(0.4, abs=1e-4)


def test_identical_members_have_no_spread(school):
    ensemble = deepcopy(school.fitted.ensemble)
    rows = Rows(school.log, school.task.coordinates)

    def spread():
        return (
            ensemble.forward(ensemble.recalled(rows, torch.arange(10, 20)[None]), rows.inputs[None, 10:20])
            .mean.std(0)
            .max()
        )

    ensemble.base.residual.fill_(1)
    ensemble.correction.weight.normal_(generator=generator_from(0))
    assert spread() > 0.01
    for weight in ensemble.parameters():
        weight[1:] = weight[:1]
    assert spread() < 1e-6


@given(st.lists(st.floats(-10, 10), min_size=2, max_size=20))
def test_the_middle_expectile_is_the_mean(values):
    values = torch.tensor(values, dtype=torch.float64)
    centre = values.mean().requires_grad_()
    assert torch.autograd.grad(expectile_loss(values - centre, 0.5), centre)[0] == pytest.approx(0, abs=1e-9)
    assert torch.autograd.grad(expectile_loss(values - centre, 0.9), centre)[0] <= 1e-9


def test_cql_without_its_penalty_is_sac(school):
    def weights(learner, setting):
        return flattened(learner(experience_of(school), setting, Sizes(updates=10)).train())

    assert torch.equal(weights(CQL, 0), weights(SAC, 0)) and not torch.equal(weights(CQL, 1), weights(SAC, 0))


def test_drawing_one_term_gives_the_soft_maximums_gradient():
    scores = torch.tensor([0.0, 2, -1, 1], requires_grad=True)
    picked = drawn_by_softmax(scores.detach().expand(20_000, -1), generator_from(0))
    ours, exact = (torch.autograd.grad(each, scores)[0] for each in (scores[picked].mean(), scores.logsumexp(0)))
    assert torch.allclose(ours, exact, atol=0.01)


@given(st.integers(0, 999))
def test_cold_mppi_picks_its_best_sample(seed):
    generator = generator_from(seed)
    actions, costs = torch.rand(3, 8, 2, generator=generator), torch.rand(3, 8, generator=generator)
    assert torch.equal(weighted_actions(actions, costs, 1e-12), actions[range(3), costs.argmin(1)])


def test_our_adam_is_torchs():
    ours, theirs = (Networks(2, 3, 1, 8, generator_from(0)) for _ in range(2))
    descent, adam = Descent(ours, 0.01), torch.optim.Adam(theirs.parameters(), 0.01)
    rows = torch.rand(16, 3, generator=generator_from(1))
    for _ in range(10):
        descent.step(ours(rows).square().mean())
        adam.zero_grad()
        theirs(rows).square().mean().backward()
        adam.step()
    assert torch.allclose(descent.flat, flattened(theirs), atol=1e-5)


@given(st.lists(st.booleans(), min_size=40, max_size=40).filter(any), st.integers(-6, 6))
def test_no_transition_crosses_a_run_or_a_gap(chosen, steps):
    places = np.arange(40.0)
    whole = log_of(Columns(("x",), ("u",)), np.column_stack([places, places]).reshape(4, 10, 2))
    log = whole.only(np.array(chosen))
    rows = Rows(log, coordinates_of(whole, {}))
    at = np.arange(len(log))
    reached = rows.shifted(torch.from_numpy(at), steps).numpy()
    assert (log.run[reached] == log.run).all() and (log.states[reached, 0] - log.states[:, 0] == reached - at).all()
    assert (np.diff(log.states[:, 0])[rows.moves.numpy()] == 1).all()


def test_held_out_rows_change_no_scale_and_no_weight(first_order):
    """They choose among fits, so each candidate is the same whatever they hold."""
    log = as_log(first_order())
    training, held_out = log.only(log.run < 8), log.only(log.run >= 8)
    first, second = (
        fit_models(training, each, {}, 0, 0) for each in (held_out, replace(held_out, values=3 * held_out.values))
    )
    assert all(
        np.array_equal(a, b)
        for a, b in zip(*(asdict(each.coordinates).values() for each in (first, second)), strict=True)
    )
    assert torch.equal(first.linear.weight, second.linear.weight) and torch.equal(
        flattened(first.ensemble), flattened(second.ensemble)
    )


@pytest.mark.parametrize("method", SETTINGS)
def test_every_method_learns_to_beat_replay(method, school):
    plant = ModelPlant(school.fitted.linear, school.task.coordinates)
    replayed = fly(Replay(school.tuning), plant, school.tuning, school.task, 0)
    assert (
        train_one(school, method, SETTINGS[method][0], 0).tuning_error
        < 0.6 * school.task.error(replayed.states, replayed.targets).mean()
    )


def test_every_method_has_as_many_settings():
    assert {len(set(settings)) for settings in SETTINGS.values()} == {3}


def test_intervals_over_episodes_and_seeds_cover():
    rng = np.random.default_rng(0)
    draws = rng.normal(size=(500, 3, 1)) * 0.3 + rng.normal(size=(500, 1, 20)) + rng.normal(size=(500, 3, 20)) * 0.5
    assert 0.92 < np.mean([low < 0 < high for low, high in (crossed_mean(each).interval for each in draws)]) < 0.99
