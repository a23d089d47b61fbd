import os
from pathlib import Path

import pandas as pd
import pytest

from omni_nb.trajectories.method.measures import MEASURES, all_pairs, task_preferences
from omni_nb.trajectories.method.runs import as_runs


@pytest.fixture(scope="session")
def logs():
    if not os.environ.get("OMNI_NB_TEST_DATA"):
        pytest.skip("needs real logs that are not distributed here: set OMNI_NB_TEST_DATA")
    return Path(os.environ["OMNI_NB_TEST_DATA"], "trajectories").resolve()


@pytest.fixture(scope="session")
def prefer():
    """The five measures' preference for the first of some runs over the second. A run is its (time, progress)."""

    def measure(*curves, margin=0):
        rows = [(f"s{place}", "task", *point) for place, curve in enumerate(curves) for point in [(0, 0), *curve]]
        runs = as_runs(pd.DataFrame(rows, columns=["system", "task", "time", "progress"]))
        return dict(zip(MEASURES, task_preferences(runs, all_pairs(runs), margin)[:, 0, 0], strict=True))

    return measure
