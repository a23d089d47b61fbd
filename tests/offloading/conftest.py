import json
import os
import ssl
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from omni_nb.offloading import write_examples
from omni_nb.offloading.api import score_report


@pytest.fixture(scope="session")
def real():
    if not os.environ.get("OMNI_NB_TEST_DATA"):
        pytest.skip("needs real transcripts that are not distributed here: set OMNI_NB_TEST_DATA")
    return Path(os.environ["OMNI_NB_TEST_DATA"], "offloading").resolve()


@pytest.fixture(autouse=True)
def no_real_transcripts(tmp_path, monkeypatch):
    """`track` looks in these when it is given no path."""
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "nowhere"))


@pytest.fixture
def examples(tmp_path):
    return write_examples(tmp_path / "examples")


@pytest.fixture
def save(tmp_path):
    """Write lines, of which all but strings become JSON."""

    def write(lines, name="transcript"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = "".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines)
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.fixture(scope="session")
def cases():
    """Invented files, each in the shape of one that went wrong."""
    return Path(__file__).parent / "cases"


@pytest.fixture
def people():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"arm": ["long"] * 14 + ["short"] * 10, "score": np.r_[rng.beta(4, 6, 14), rng.beta(3, 2, 10)]}
    )
    return table.assign(survey=rng.integers(1, 8, 24), quiz=5 - 4 * table["score"] + rng.normal(size=24))


@pytest.fixture
def no_figures(monkeypatch):
    """For tests that read only a report's text and tables."""
    for name in ("plot_scores", "plot_breakdown", "plot_sensitivity", "plot_trend", "plot_commits", "timeline_figure"):
        monkeypatch.setattr(score_report, name, lambda _: None)


certificates = cache(ssl.create_default_context)  # loading them takes longer than a test


@pytest.fixture
def llm(serve_model):
    """A loopback model that answers with a number of steps."""
    return serve_model(
        lambda count: {"steps": [f"imagined {n}" for n in range(count)], "process": "control", "use": "apply"}
    )
