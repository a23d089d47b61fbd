from contextlib import nullcontext
from types import SimpleNamespace

from omni_nb.ogbench.experiments import bench


def test_the_benchmark_races_every_route(tmp_path, monkeypatch):
    # Ten fresh processes matter only to the timings, and each would import torch.
    pool = nullcontext(SimpleNamespace(apply=lambda function, arguments: function(*arguments)))
    context = SimpleNamespace(Pool=lambda *_, **__: pool)
    monkeypatch.setattr(bench, "multiprocessing", SimpleNamespace(get_context=lambda _: context))
    turn = bench._turn
    monkeypatch.setattr(bench, "_turn", lambda step, seconds: turn(step, 0))
    report = bench.run(tmp_path / "out", 0, bench.Workload(nodes=150, batch=4, width=8, rounds=1))
    assert len(report.sections[1].table) == 2 * (5 * 4 - 2)
    assert report.metrics["memory_vs_stock.GCN.0.1"] < 0.5 and (tmp_path / "out/figures/speedups.png").exists()
    assert report.metrics["alone_vs_stock.GIN"] > 0 and 0 < report.metrics["share_of_peak.GIN.0.1"] < 1


def test_a_steps_arithmetic_is_counted():
    size = bench.Workload(nodes=10, batch=2, width=4, layers=1)
    dense, sparse = 3 * 2 * (10 * 2) * 4 * 4, 2 * 2 * 30 * (2 * 4)
    assert bench.step_operations("SAGE", 30, size) == 2 * dense + sparse
