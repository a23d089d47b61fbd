import numpy as np
import pandas as pd
import pytest

from omni_nb.ogbench.data import datasets


@pytest.fixture
def table():
    sick = np.arange(48) < 24
    genes = pd.DataFrame(
        np.random.default_rng(0).normal(size=(48, 12)).round(3), [f"s{n}" for n in range(48)]
    ).add_prefix("g")
    genes["g3"] += 4 * sick
    return genes.assign(status=np.where(sick, "sick", "well"))


@pytest.fixture(scope="session")
def gse3143():
    return datasets.load_survset("gse3143")
