import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from omni_nb import rl4f
from omni_nb.rl4f.data.tank import tank_log


@pytest.fixture(scope="session")
def control():
    if not os.environ.get("OMNI_NB_TEST_DATA"):
        pytest.skip("needs the plasma jet's logs, which are not distributed here: set OMNI_NB_TEST_DATA")
    return Path(os.environ["OMNI_NB_TEST_DATA"], "control").resolve()


@pytest.fixture(scope="session")
def tank():
    return tank_log(10, seed=0)


@pytest.fixture(scope="session")
def roles():
    return {"states": "level,temperature", "actuators": "valve,heater", "disturbances": "inlet"}


@pytest.fixture(scope="session")
def model(tank, roles):
    return rl4f.fit(tank, **roles, updates=30, use="ensemble")


@pytest.fixture(scope="session")
def first_order():
    """x' = 0.9 x + 0.1 u, with u held for five steps."""

    def log(runs=10, rows=100, seed=0):
        u = np.random.default_rng(seed).uniform(-1, 1, (runs, rows // 5)).repeat(5, 1)
        x = np.zeros_like(u)
        for step in range(1, rows):
            x[:, step] = 0.9 * x[:, step - 1] + 0.1 * u[:, step - 1]
        run, time = np.indices(u.shape)
        return pd.DataFrame({"run": run.ravel(), "time": time.ravel(), "x": x.ravel(), "u": u.ravel()})

    return log
