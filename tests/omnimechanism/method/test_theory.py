"""The exact properties, on random layouts, laws and tasks."""

from itertools import product

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from omni_nb.omnimechanism.data.simulator import World, draw_log
from omni_nb.omnimechanism.method.boosting import log_loss, potential, reach, tilt
from omni_nb.omnimechanism.method.laws import Cases, Law, Layout, Log, group_folds
from omni_nb.omnimechanism.method.mechanisms import Mechanism, chosen, loss_test, outlook, risk, within_budget
from omni_nb.omnimechanism.method.offpolicy import case_risks, clustered, pseudo_outcomes, residual

SIZE = 30


class Setting:
    def __init__(self, labels, responses, decisions, seed):
        self.rng = rng = np.random.default_rng(seed)
        names = [[""], *([f"r{r}" for r in range(count)] for count in responses)]
        self.layout = Layout([f"y{y}" for y in range(labels)], [f"a{a}" for a in range(len(names))], names)
        self.truth = self.random_law()
        self.law = self.random_law()
        self.loss = rng.random((decisions, labels))
        self.costs = rng.random((len(names), SIZE)) * 0.1 * (np.arange(len(names)) > 0)[:, None]
        self.rival = Mechanism(
            rng.integers(len(names), size=SIZE), rng.integers(decisions, size=(1 + sum(responses), SIZE))
        )
        test = rng.normal(size=self.law.g.shape)
        self.test = test / reach(self.layout, test)

    def random_law(self):
        q, g = (
            self.rng.random((*shape, SIZE)) ** 3 + 1e-3
            for shape in [(len(self.layout.labels),), (len(self.layout.owner), len(self.layout.labels))]
        )
        return Law(self.layout, q / q.sum(0), g / self.layout.by_method(g)[self.layout.owner])

    def gap(self, test):
        return (test * (self.truth.p - self.law.p)).sum() / SIZE


settings = st.builds(
    Setting,
    st.integers(2, 5),
    st.lists(st.integers(1, 4), min_size=1, max_size=3),
    st.integers(1, 5),
    st.integers(0, 999),
)


@given(settings)
def test_the_guarantee(s):
    own = outlook(s.law, s.loss).mechanism(s.costs)
    for rival in (s.rival, outlook(s.truth, s.loss).mechanism(s.costs)):
        excess = risk(s.truth, own, s.loss, s.costs) - risk(s.truth, rival, s.loss, s.costs)
        assert excess <= s.gap(loss_test(s.layout, own, s.loss)) - s.gap(loss_test(s.layout, rival, s.loss)) + 1e-12


@given(settings)
def test_the_truth_has_no_regret_against_every_mechanism_for_a_case(s):
    case = s.truth.take(np.array([0]))
    least = min(
        sum(s.loss[d] @ p[:, 0] for d, p in zip(table, case.p[block], strict=True)) + s.costs[a, 0]
        for a, block in enumerate(s.layout.blocks)
        for table in product(range(len(s.loss)), repeat=block.stop - block.start)
    )
    assert risk(case, outlook(case, s.loss).mechanism(s.costs[:, 0]), s.loss, s.costs[:, 0]) == pytest.approx(least)


@given(settings)
def test_a_step_of_the_gap_removes_half_its_square(s):
    gap = s.gap(s.test)
    stepped = tilt(s.law, s.test, gap)
    assert potential(s.truth, stepped) <= potential(s.truth, s.law) - gap**2 / 2 + 1e-12
    assert s.layout.by_method(stepped.p).sum(1) == pytest.approx(1)


@given(settings)
def test_the_log_losss_slope_is_the_estimated_gap(s):
    chances = s.rng.dirichlet(np.full(len(s.costs), 5), SIZE).T
    log = draw_log(World(Cases(np.zeros((SIZE, 1)), np.zeros(SIZE, int)), s.truth, s.truth.q, chances), s.rng)
    slope = (log_loss(log, tilt(s.law, s.test, 1e-5)) - log_loss(log, tilt(s.law, s.test, -1e-5))) / 2e-5
    assert -slope == pytest.approx((s.test * residual(log, s.law)).sum() / SIZE, abs=1e-7)


@given(settings, st.booleans())
def test_the_off_policy_estimate_is_unbiased_whatever_g_is(s, robust):
    """Exactly, by summing over every label, method and response that a log could hold."""
    chances = s.rng.dirichlet(np.full(len(s.costs), 5), SIZE).T
    expected = 0
    for label, (slot, a) in product(range(len(s.layout.labels)), enumerate(s.layout.owner)):
        response = np.full(chances.shape, -1)
        weight = np.zeros(chances.shape)
        response[a] = slot - s.layout.blocks[a].start
        weight[a] = 1 / chances[a]
        response[0] = 0
        weight[0] = 1
        log = Log(s.layout, None, np.full(SIZE, label), response, weight, np.arange(SIZE))
        estimates = case_risks(log, pseudo_outcomes(log, s.law if robust else None), s.rival, s.loss, s.costs)
        expected += (chances[a] * s.truth.p[slot, label] * estimates).mean()
    assert expected == pytest.approx(risk(s.truth, s.rival, s.loss, s.costs))


@given(settings)
def test_asking_never_hurts_and_spend_never_rises_with_the_price(s):
    best = outlook(s.law, s.loss)
    assert (best.value <= best.value[0] + 1e-12).all()
    spends = [chosen(s.costs, best.mechanism(s.costs, price).method) for price in (0, 0.01, 0.3, 1, 3, 100)]
    assert (np.diff(spends, axis=0) <= 0).all()


@given(settings, st.floats(0, 0.05))
def test_a_budget_is_kept_and_comes_within_one_case_of_the_linear_programme(s, budget):
    best = outlook(s.law, s.loss)
    method = within_budget(best, s.costs, budget).method
    one_each = np.tile(np.eye(SIZE), len(s.costs))
    optimum = linprog(best.value.ravel(), [s.costs.ravel()], [budget * SIZE], one_each, np.ones(SIZE)).fun
    assert chosen(s.costs, method).mean() <= budget + 1e-12
    assert chosen(best.value, method).sum() <= optimum + np.ptp(best.value, axis=0).max() + 1e-6


def test_identical_cases_share_a_budget_exactly():
    s = Setting(2, [2], 2, 0)
    same = Law(s.layout, np.full((2, 100), 0.5), np.array([[1, 1], [1, 0], [0, 1.0]])[..., None] * np.ones(100))
    picks = [within_budget(outlook(same, 1 - np.eye(2)), np.array([0, 0.1]), 0.03, seed).method for seed in (0, 1)]
    assert picks[0].sum() == picks[1].sum() == 30 and (picks[0] != picks[1]).any()


@given(st.integers(0, 99), st.integers(2, 20))
def test_clustered_errors_are_statsmodels(seed, groups):
    rng = np.random.default_rng(seed)
    group = np.r_[np.arange(groups), rng.integers(groups, size=50)] * 3
    values = rng.normal(size=len(group)) + np.sin(group)
    theirs = sm.OLS(values, np.ones(len(group))).fit(cov_type="cluster", cov_kwds={"groups": group}, use_t=True)
    assert clustered(values, group).interval == pytest.approx(theirs.conf_int()[0])


@given(st.lists(st.integers(0, 30), min_size=1), st.integers(2, 5))
def test_folds_keep_groups_whole_and_none_is_needlessly_empty(group, folds):
    fold = group_folds(np.array(group), folds, np.random.default_rng(0))
    assert len(set(zip(group, fold, strict=True))) == len(set(group))
    assert len(set(fold)) == min(folds, len(set(group)))
