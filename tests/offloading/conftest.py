import json
import os
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from omni_nb.offloading import LanguageModel, write_examples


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


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"key": self.headers["Authorization"], "path": self.path})
        answer = self.server.answer(request)
        if isinstance(answer, int):
            answer = json.dumps(
                {"steps": [f"imagined {n}" for n in range(answer)], "process": "control", "use": "apply"}
            )
        status, body = (200, {"choices": [{"message": {"content": answer}}]}) if isinstance(answer, str) else answer
        if status is None:
            return  # hang up
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json"} | self.server.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Start a loopback model. Its `answer(request)` gives a number of steps, a reply's text, or a status and a body."""

    def start():
        server = servers.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        server.requests, server.answer, server.url = [], lambda _: 4, f"http://127.0.0.1:{server.server_port}/v1"
        server.headers = {"Retry-After-Ms": "1"}
        server.model = lambda **options: LanguageModel(server.url, "mock", **options)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        servers.callback(server.shutdown)
        return server

    monkeypatch.setenv("OMNI_NB_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("OMNI_NB_API_KEY", raising=False)
    with ExitStack() as servers:
        yield start


@pytest.fixture
def llm(serve):
    return serve()
