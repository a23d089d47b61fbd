"""The benchmark of scale runs. Its speeds are not judged here."""

import pytest

from omni_nb.ogbench.method.protocol import Protocol
from omni_nb.scale import bench


@pytest.mark.long
def test_the_parts_of_the_scale_benchmark_run():
    (row,) = bench.readers(["workflow.txt"]).itertuples()
    assert row.usual == "10,000 steps" and row.times == row.seconds_x10 / row.seconds
    assert bench.two_jobs("elastic_net", Protocol(2, 1), max_nodes=10)["same_scores"].all()
    assert bench.against_pandas(20)["layout"].tolist() == ["samples in rows", "genes in rows"]
