"""The benchmark, at a tiny size."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from omni_nb.offloading.experiments import bench


@pytest.mark.parametrize("where", ["here", pytest.param("in fresh processes", marks=pytest.mark.long)])
def test_the_offloading_benchmark_runs(where, tmp_path, monkeypatch, request):
    if where == "here":
        request.getfixturevalue("no_figures")
        monkeypatch.setattr(bench, "ProcessPoolExecutor", lambda *_, **__: ThreadPoolExecutor(1))
    report = bench.run(tmp_path / "out", 0, sizes=(0.1, 1), tools=["codex"], shapes=["usual"], trials=8, commits=20)
    assert report.metrics["calls.per_step_and_sample"] == 1 and report.metrics["usual.times_json"] > 0
