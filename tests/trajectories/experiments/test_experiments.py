"""The benchmark runs, the simulator is what it says, and the explorer answers."""

from math import inf

import numpy as np

from omni_nb.trajectories import simulate_runs
from omni_nb.trajectories.data.grid_world import random_maze
from omni_nb.trajectories.experiments import bench
from omni_nb.trajectories.experiments.criteria import grid_runs
from omni_nb.trajectories.experiments.explorer import RunsExplorer
from omni_nb.trajectories.experiments.nulls import shuffled


def test_an_agent_without_noise_takes_the_shortest_path():
    rng = np.random.default_rng(3)
    finished = simulate_runs([0], tasks=20, limit=1, seed=3).query("progress == 1")
    assert finished["step"].tolist() == [random_maze(rng).shortest for _ in range(20)]


def test_shuffling_keeps_each_tasks_curves():
    def curves(runs):
        return [(runs.task[run], *map(tuple, runs.curve(run))) for run in range(len(runs.best))]

    runs = grid_runs(tasks=5, limit=2, seed=0)
    dealt = shuffled(runs, np.random.default_rng(0))
    assert sorted(curves(dealt)) == sorted(curves(runs)) and curves(dealt) != curves(runs)


def test_the_explorer_shows_each_measure_change():
    explorer = RunsExplorer((1, 5, 9), (8, 9, 10))
    assert "RPP +1.00, IPP -0.33" in explorer.figure().finding
    explorer.runs[0][1].value = inf
    assert "SR -1.00, PR -0.67, LR -1.00, RPP -0.33" in explorer.figure().finding


def test_the_benchmark_checks_both_baselines(tmp_path, monkeypatch):
    monkeypatch.setattr(bench, "large_comparison", lambda *_: {"seconds": 1, "peak_gb": 1})
    report = bench.run(tmp_path / "bench", 0, measured=(4, 20), tested=(3, 30))
    assert {"speedup.measures", "speedup.tests"} <= report.metrics.keys()
