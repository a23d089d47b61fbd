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


@pytest.fixture
def patients():
    """Simulate a cohort in which G0 to G2 carry the class, the amount and the hazard, and age adds to the last two."""

    def simulate(samples=90, genes=30, seed=0, ill=0.5, effect=1.5):
        rng = np.random.default_rng(seed)
        is_ill = np.arange(samples) < ill * samples
        values = rng.normal(8, 1, (samples, genes))
        values[:, :3] += effect * is_ill[:, None]
        age = rng.normal(60, 10, samples).round()
        risk = values[:, :3].sum(1) / 2 - 13 + (age - 60) / 10
        clinical = {
            "status": np.where(is_ill, "ill", "well"),
            "dose": (50 + 10 * risk + rng.normal(0, 3, samples)).round(2),
            "os_months": (20 * rng.exponential(np.exp(-risk))).round(3),
            "os_event": (rng.random(samples) < 0.7).astype(int),
            "age": age,
            "sex": rng.choice(["F", "M"], samples),
        }
        ids = pd.Index([f"c{seed}s{n}" for n in range(samples)], name="sample")
        return pd.DataFrame(values.round(3), ids).add_prefix("G"), pd.DataFrame(clinical, ids)

    return simulate
