"""The base model is audited out of fold, and learns from every row."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from omni_nb.omnimechanism.data.simulator import draw_log, draw_world
from omni_nb.omnimechanism.method import cross_fitting
from omni_nb.omnimechanism.method.boosting import potential, train
from omni_nb.omnimechanism.method.cross_fitting import choose_learners, cross_fit


def test_a_memorising_base_is_audited_out_of_fold():
    rng = np.random.default_rng(0)
    log = draw_log(draw_world(300, rng), rng)
    log.label[:] = rng.permutation(log.label)
    law = cross_fit(log, choose_learners(RandomForestClassifier(15, bootstrap=False)), rng).law
    assert (law.q.argmax(0) == log.label).mean() < 0.5  # in sample it would be 1


def test_a_log_larger_than_the_sample_is_all_used(monkeypatch):
    monkeypatch.setattr(cross_fitting, "SAMPLE", 150)
    rng = np.random.default_rng(0)
    log = draw_log(draw_world(4000, rng), rng)
    fresh = draw_world(500, rng)
    large, small = (train(each, choose_learners("structured"), ())[0] for each in (log, log.take(np.arange(600))))
    assert potential(fresh.truth, large.predict(fresh.cases)) < potential(fresh.truth, small.predict(fresh.cases)) / 1.5
