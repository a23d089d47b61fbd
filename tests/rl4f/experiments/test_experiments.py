"""The parts of the study that its smoke profile does not reach."""

import numpy as np
import pandas as pd
import pytest

from omni_nb.rl4f.data.jet import jet_log
from omni_nb.rl4f.experiments import bench
from omni_nb.rl4f.experiments.contest import Contest
from omni_nb.rl4f.experiments.control import judges_experiment, standings_experiment
from omni_nb.rl4f.experiments.prediction import jet_experiment
from omni_nb.rl4f.method.learners import Sizes
from omni_nb.rl4f.method.tuning import METHODS


def contest_of(learned):
    """Every method is worse in TORAX than the one before it, and best in tuning."""
    rng = np.random.default_rng(0)
    index = pd.MultiIndex.from_product(
        [["torax", "learned"], ["easy"], ["te"], METHODS, range(2), range(10)],
        names=["judge", "setting", "task", "method", "seed", "episode"],
    )
    flights = index.to_frame(index=False).assign(travel=0, at_limits=0, outside=0, terminated=0)
    errors = flights["method"].map(METHODS.index) + 1 + rng.normal(0, 0.01, len(flights))
    flights["error"] = errors.where(flights["judge"] == "torax", learned(errors))
    return Contest(
        flights, pd.DataFrame({"setting": "easy", "task": "te", "method": METHODS[1:], "tuning_error": -np.arange(9)})
    )


@pytest.mark.parametrize(
    "learned, ranks, scores", [(lambda error: error / 2, 1, 0.5), (lambda error: 11 - error, 0, 0.1)]
)
def test_two_judges_compared(learned, ranks, scores):
    measured = judges_experiment(contest_of(learned), seed=0).measured
    assert [measured["judge_ranks"][0], measured["judge_scores"][0]] == pytest.approx([ranks, scores], abs=0.01)


def test_the_best_method_is_chosen_in_tuning_and_not_on_the_test():
    measured = standings_experiment(contest_of(np.abs)).measured
    assert [measured["temperature"][0], measured["beats_pi_easy"][0]] == pytest.approx([10, 4], abs=0.02)
    assert measured["no_winner"][2] < 0  # mppi beats the paper's other methods everywhere


def test_the_jet(control):
    logs = {name: jet_log(name, control)[0] for name in ("open_loop_2021", "open_loop_2022", "closed_loop_2022")}
    experiment = jet_experiment(logs, updates=5, seed=0, jobs=1)
    rmse = experiment.sections[0].table.set_index(["test", "model", "steps"])["rmse"]
    assert rmse["Closed loop", "arx4", 40] == pytest.approx(0.628, abs=0.001) and experiment.measured["predicts"][2] < 1


def test_the_benchmark_without_d3rlpy(tmp_path, monkeypatch):
    monkeypatch.delenv("OMNI_NB_D3RLPY", raising=False)
    report = bench.run(tmp_path / "bench", 0, {"ours": Sizes(2)})
    assert len(report.metrics) == 3 and "OMNI_NB_D3RLPY" in report.answer[0]
