"""The benchmark, at its smallest."""

import pandas as pd
import pytest

from omni_nb.omnimechanism.experiments import bench
from omni_nb.omnimechanism.experiments.regret import simulate


@pytest.mark.long
def test_the_benchmark_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(bench, "run_tasks", lambda function, tasks, *_: [function(*task) for task in tasks])
    monkeypatch.setattr(bench, "simulate", lambda *arguments: simulate(*arguments, 200))
    report = bench.run(tmp_path / "bench", 0, sizes=[200], fits=[100], trials=2)
    ways = pd.read_csv(tmp_path / "bench/tables/retargeting.csv", index_col="way")
    assert report.metrics["speedup.new_loss"] == pytest.approx(ways.loc["A new loss", "speedup"], rel=1e-3)
    assert pd.read_csv(tmp_path / "bench/tables/scaling.csv")["rows"].tolist() == [100]
