import json
import os
import ssl
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from omni_nb.core.llm import client
from omni_nb.offloading import LanguageModel, write_examples
from omni_nb.offloading.api import score_report


@pytest.fixture(scope="session")
def real():
    if not os.environ.get("OMNI_NB_TEST_DATA"):
        pytest.skip("needs real transcripts that are not distributed here: set OMNI_NB_TEST_DATA")
    return Path(os.environ["OMNI_NB_TEST_DATA"], "offloading").resolve()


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
    for name in ("scores", "breakdown", "sensitivity", "trend", "timeline"):
        monkeypatch.setattr(score_report, f"{name}_figure", lambda _: None)


certificates = cache(ssl.create_default_context)  # loading them takes longer than a test


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"key": self.headers["Authorization"]})
        answer = self.server.answer(request)
        if isinstance(answer, int):
            answer = json.dumps(
                {"steps": [f"imagined {n}" for n in range(answer)], "process": "control", "use": "apply"}
            )
        status, body = (200, {"choices": [{"message": {"content": answer}}]}) if isinstance(answer, str) else answer
        if status is None:
            return  # hang up
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def llm(tmp_path, monkeypatch):
    """A loopback model. Its `answer(request)` gives a number of steps, a reply's text, or a status and a body."""
    monkeypatch.setenv("OMNI_NB_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("OMNI_NB_API_KEY", raising=False)
    monkeypatch.setattr(client, "FAULT_PAUSES", (0, 0, 0))
    monkeypatch.setattr(ssl, "create_default_context", certificates)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.requests = []
        server.answer = lambda _: 4
        server.model = lambda **options: LanguageModel(server.url, "mock", **options)
        threading.Thread(target=server.serve_forever, args=[0.002], daemon=True).start()
        yield server
        server.shutdown()
