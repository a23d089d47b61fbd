from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from omni_nb.omnimechanism import fit, simulate_log


@pytest.fixture(scope="session")
def cases():
    """Invented files, in the shapes that people have."""
    return Path(__file__).parent / "cases"


@pytest.fixture(scope="session")
def columns():
    names = {name: name for name in ("label", "method", "response", "propensity", "ai")}
    return names | {"context": "x1,x2,x5,x6,confidence", "progress": False}


@pytest.fixture(scope="session")
def log():
    return simulate_log(2000)


@pytest.fixture(scope="session")
def model(log, columns):
    return fit(log, hidden="hidden", **columns)


@pytest.fixture
def quick_fit(columns):
    """A fit with no boosting and a linear base, for tests that are about something else."""
    return lambda log, **changes: fit(log, **columns | {"base": "logistic", "auditors": ""} | changes)


@pytest.fixture(scope="session")
def moderation():
    """Simulated, and unlike the study's simulator: two labels, responses that name none, categories, and gaps.

    Reviewers know the label 95% of the time on text, and guess on video. Each case is reviewed with a chance of
    `chance(confidence)`.
    """

    def make(size=2000, chance=lambda confidence: 0.5 + 0 * confidence, seed=0):
        rng = np.random.default_rng(seed)
        confidence, ai, medium = (
            rng.uniform(0.5, 1, size),
            rng.integers(2, size=size),
            rng.choice(["text", "video"], size),
        )
        label = np.where(rng.random(size) < confidence, ai, 1 - ai)
        opinion = np.where(rng.random(size) < np.where(medium == "text", 0.95, 0.5), label, 1 - label)
        asked = rng.random(size) < chance(confidence)
        return pd.DataFrame(
            {
                "confidence": confidence,
                "medium": medium,
                "length": np.where(rng.random(size) < 0.2, np.nan, rng.exponential(100, size)),
                "ai": ai,
                "method": np.where(asked, "review", "ai_alone"),
                "propensity": np.where(asked, chance(confidence), 1 - chance(confidence)),
                "response": pd.Series(np.where(opinion, "remove", "keep")).where(asked),
                "label": label,
            }
        )

    return make
