"""The benchmark, at a small size."""

import pandas as pd

from omni_nb.cliqueflowmer.experiments import bench


def test_the_benchmark_writes_its_report(tmp_path):
    report = bench.run(tmp_path / "bench", 0, count=2, paper_steps=10, starts=2)
    assert (pd.read_csv(tmp_path / "bench/tables/decoding.csv")["same_atoms"] == 1).all() and "times" in report.answer[
        0
    ]
