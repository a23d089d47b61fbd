import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from omni_nb.core.io.sheets import open_sheet
from omni_nb.omnimechanism import fit, simulate_log
from omni_nb.omnimechanism.data.diagnosis import diagnose
from omni_nb.omnimechanism.data.reader import Roles, read_log
from omni_nb.omnimechanism.data.repeats import with_items_grouped

NAMES = {name: name for name in ("label", "method", "response", "propensity", "ai")}
CONTEXT = "x1,x2,x5,x6,confidence"


@pytest.fixture(scope="session")
def cases():
    """Invented files, in the shapes that people have."""
    return Path(__file__).parent / "cases"


@pytest.fixture(scope="session")
def columns():
    return NAMES | {"context": CONTEXT, "progress": False}


@pytest.fixture(scope="session")
def log():
    return simulate_log(2000)


@pytest.fixture(scope="session")
def model(log, columns):
    return fit(log.head(1000), hidden="hidden", base="structured", **columns)


@pytest.fixture(scope="session")
def saved(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved") / "model"
    model.save(folder)
    return folder


@pytest.fixture
def quick_fit(columns):
    """A fit with no boosting and a linear base, for tests that are about something else."""
    return lambda log, **changes: fit(log, **columns | {"base": "logistic", "auditors": ""} | changes)


def read_as_fit_does(log, context=CONTEXT, **changes):
    sheet = open_sheet(log, "log")
    roles = Roles(context=context.split(","), **NAMES | changes)
    return sheet, roles, with_items_grouped(sheet, roles, read_log(sheet, roles))


@pytest.fixture(scope="session")
def read():
    """Only the reading of a log, which takes a moment where a fit takes a second."""
    return lambda log, **changes: read_as_fit_does(log, **changes)[2]


@pytest.fixture(scope="session")
def diagnosed():
    """Only the diagnosis of a log. Its objections are what withholds a fit's verdict."""
    return lambda log, trust_labels=False, **changes: diagnose(*read_as_fit_does(log, **changes), trust_labels, seed=0)


@pytest.fixture(scope="session")
def moderation():
    """Simulated, and unlike the study's simulator: two labels, responses that name none, categories, and gaps.

    Reviewers know the label 95% of the time on text, and guess on video. Each case is reviewed with a chance of
    `chance(confidence)`.
    """

    def make(size=2000, chance=lambda confidence: 0.5 + 0 * confidence, seed=0):
        rng = np.random.default_rng(seed)
        confidence = rng.uniform(0.5, 1, size)
        ai = rng.integers(2, size=size)
        medium = rng.choice(["text", "video"], size)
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


MISSES = {"r1": 0.02, "r2": 0.3, "r3": 0.6}


def make_reviews(size=2000, seed=0, chance=0.5):
    """Simulated: a model that is overconfident and blind to `site`, and three reviewers who miss more or less spam."""
    rng = np.random.default_rng(seed)
    evidence = rng.normal(0, 2, size)
    site = rng.choice(["north", "south"], size)
    is_spam = rng.random(size) < expit(evidence + 2 * (site == "south"))
    reviewer = rng.choice(list(MISSES), size)
    said = np.where(is_spam, rng.random(size) > pd.Series(reviewer).map(MISSES), rng.random(size) < 0.03)
    asked = rng.random(size) < chance
    return pd.DataFrame(
        {
            "p_spam": expit(2 * evidence),
            "site": site,
            "method": np.where(asked, "review", "ai_alone"),
            "propensity": np.where(asked, chance, 1 - chance),
            "reviewer": pd.Series(reviewer).where(asked),
            "response": pd.Series(np.where(said, "spam", "ham")).where(asked),
            "label": np.where(is_spam, "spam", "ham"),
        }
    )


@pytest.fixture(scope="session")
def reviews():
    return make_reviews


@pytest.fixture(scope="session")
def fit_reviews():
    """A quick fit to such a log, from the model's probabilities."""
    usual = {name: name for name in ("label", "method", "response")} | {"probabilities": "p_spam", "progress": False}
    return lambda log, **changes: fit(log, **usual | {"base": "logistic", "auditors": "", "jobs": 1} | changes)


@pytest.fixture(scope="session")
def team(fit_reviews):
    """A model with a seat for each of the three reviewers."""
    return fit_reviews(make_reviews(3000), context="site", reviewer="reviewer")


@pytest.fixture(scope="session")
def collaboration():
    if not os.environ.get("OMNI_NB_TEST_DATA"):
        pytest.skip("needs real studies that are not distributed here: set OMNI_NB_TEST_DATA")
    return Path(os.environ["OMNI_NB_TEST_DATA"], "collaboration").resolve()
