import json
import ssl
import threading
from contextlib import ExitStack
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from omni_nb.core.llm import client
from omni_nb.core.llm.language_model import LanguageModel

certificates = cache(ssl.create_default_context)  # loading them takes longer than a test


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"key": self.headers["Authorization"], "path": self.path})
        answer = self.server.answer(request)
        if isinstance(answer, int):
            answer = json.dumps({"legs": answer})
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
    """Start a loopback model. Its `answer(request)` gives a number of legs, a reply's text, or a status and a body."""

    def start():
        server = servers.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.requests = []
        server.answer = lambda _: 4
        server.headers = {"Retry-After-Ms": "1"}
        server.model = lambda **options: LanguageModel(server.url, "mock", **{"samples": 1, "concurrency": 1} | options)
        threading.Thread(target=server.serve_forever, args=[0.002], daemon=True).start()
        servers.callback(server.shutdown)
        return server

    monkeypatch.setenv("OMNI_NB_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("OMNI_NB_API_KEY", raising=False)
    monkeypatch.setattr(client, "FAULT_PAUSES", (0, 0, 0))
    monkeypatch.setattr(ssl, "create_default_context", certificates)
    with ExitStack() as servers:
        yield start


@pytest.fixture
def llm(serve):
    return serve()
