"""The learner and its audits, at sizes that take seconds. `omni-nb bench` has the full ones."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

from omni_nb.omnimechanism import simulate_log
from omni_nb.omnimechanism.api.model import choose_learners
from omni_nb.omnimechanism.data.simulator import draw_log, draw_world
from omni_nb.omnimechanism.experiments import bench
from omni_nb.omnimechanism.experiments.regret import OURS, PLUG_IN, RETRAINED, coverage, detection, simulate
from omni_nb.omnimechanism.method import base
from omni_nb.omnimechanism.method.boosting import potential, train


def test_regret_on_one_log():
    regret = simulate(8000, 7, ["Our base", PLUG_IN, "Logistic"], 2000).regrets.groupby("policy")["regret"].mean()
    assert regret[OURS] < min(0.009, regret[RETRAINED] / 2, regret[PLUG_IN] + 0.001)
    assert regret["Logistic, boosted"] < regret["Logistic"] / 2


def test_the_kernel_finds_what_bins_cannot_and_rarely_cries_wolf():
    found = detection(32, 16_000, 0.1, 5, 0).set_index("auditor")["found"]
    assert found["Kernel"] >= 0.8 and found["Bins"] <= 0.2
    assert detection(16, 1000, 0, 100, 0)["found"].max() <= 0.1


def test_intervals_cover():
    assert coverage(400, 500, 0)["covered"].between(0.91, 0.98).all()


def test_a_memorising_base_is_audited_out_of_fold():
    rng = np.random.default_rng(0)
    log = draw_log(draw_world(300, rng), rng)
    log.label[:] = rng.permutation(log.label)
    law = base.cross_fit(log, choose_learners(RandomForestClassifier(15, bootstrap=False)), rng).law
    assert (law.q.argmax(0) == log.label).mean() < 0.5  # in sample it would be 1


def test_a_log_larger_than_the_sample_is_all_used(monkeypatch):
    monkeypatch.setattr(base, "SAMPLE", 150)
    rng = np.random.default_rng(0)
    log, fresh = draw_log(draw_world(4000, rng), rng), draw_world(500, rng)
    large, small = (train(each, choose_learners("structured"), ())[0] for each in (log, log.take(np.arange(600))))
    assert potential(fresh.truth, large.predict(fresh.cases)) < potential(fresh.truth, small.predict(fresh.cases)) / 1.5


def test_it_learns_whom_to_ask_in_another_world(moderation, quick_fit):
    model = quick_fit(moderation(3000), context="confidence,medium,length", base="auto", auditors="tree,task,kernel")
    cases = pd.DataFrame(
        {"confidence": [0.6, 0.6, 0.99], "medium": ["text", "video", "text"], "length": np.nan, "ai": 1}
    )
    table = model.predict(cases).decide(0.1).table
    assert table["method"].tolist() == ["review", "ai_alone", "ai_alone"]
    assert table.loc[0, ["decision_if_keep", "decision_if_remove"]].tolist() == ["0", "1"]
    exact = 0.5 * 0.25 + 0.5 * (0.7 * 0.15 + 0.3 * 0.075)  # never ask on video; on text, ask below a confidence of 0.85
    fresh = model.evaluate(moderation(20_000, seed=1), 0.1).set_index("policy")
    assert fresh.loc["ours", "risk"] == pytest.approx(exact, abs=0.012)
    assert fresh.loc[["always review", "not asking"], "risk"].tolist() == pytest.approx([0.25, 0.25], abs=0.015)


def test_useless_reviewers_are_not_worth_asking(moderation, quick_fit):
    log = moderation(4000).query("medium == 'video'")
    model = quick_fit(log, context="confidence,length", base="auto")
    assert "does not show that asking is worth it" in model.answer[0]


def test_sway_is_found_only_where_it_is(model, quick_fit):
    measured = model.tables["impressionability"].set_index(["method", "measure"])
    assert measured.loc[("shown", "pull, AI wrong"), "low"] > 0
    log = (
        simulate_log(6000)
        .query("method == 'hidden'")
        .assign(method=lambda t: np.resize(["hidden", "shown"], len(t)), propensity=0.5)
    )
    null = quick_fit(log, hidden="hidden").tables["impressionability"].set_index("measure")
    assert null.loc["pull, AI wrong", "low"] < 0 < null.loc["pull, AI wrong", "high"]
    assert null.loc["shift", "value"] == pytest.approx(null.loc["shift", "shuffled"], abs=0.04)


def test_the_benchmark_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(bench, "run_tasks", lambda function, tasks, *_: [function(*task) for task in tasks])
    monkeypatch.setattr(bench, "simulate", lambda *arguments: simulate(*arguments, 200))
    report = bench.run(tmp_path / "bench", 0, sizes=[200], fits=[100], trials=2)
    assert report.metrics["speedup.new_loss"] > 1 and (tmp_path / "bench/tables/scaling.csv").exists()
