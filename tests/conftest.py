import gc
import io
import json
import os
import runpy
import signal
import ssl
import subprocess
import sys
import threading
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import settings

from omni_nb.cli.root import main
from omni_nb.core.llm import client
from omni_nb.core.llm.language_model import LanguageModel

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")
# The tests already run side by side, so each has one core unless it asks for more jobs.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("LOKY_MAX_CPU_COUNT", "1")
os.environ["PYTHONSTARTUP"] = str(Path(__file__).with_name("startup.py"))
runpy.run_path(os.environ["PYTHONSTARTUP"])


def pytest_collection_modifyitems(items):
    """The longest files go first, so that both workers finish together."""
    longest = (
        "test_manual.py",
        "test_adding_a_paper.py",
        "test_notebooks.py",
        "test_stock_tools.py",
        "test_studies.py",
    )
    items.sort(key=lambda item: item.path.name not in longest)


def pytest_collection_finish():
    gc.freeze()  # or every full collection walks torch's millions of objects again


@pytest.fixture(scope="session", autouse=True)
def own_cache_folder(tmp_path_factory):
    """No test reads or writes the user's cache."""
    os.environ["OMNI_NB_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def one_picture_of_each_figure(request, monkeypatch):
    """Drawing it again for phones doubles a report's time. The tests at the top and the browser's do draw it."""
    if request.path.parent.name not in ("tests", "browser"):
        monkeypatch.setattr("omni_nb.core.report.page.phone_picture", lambda _: b"")


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def omics():
    if not os.environ.get("OMNI_NB_TEST_DATA"):
        pytest.skip("needs real cohorts that are not distributed here: set OMNI_NB_TEST_DATA")
    return Path(os.environ["OMNI_NB_TEST_DATA"], "omics").resolve()


@pytest.fixture(scope="session")
def program():
    return Path(sys.executable).with_name("omni-nb")


def checked(done, code):
    assert done.returncode == code, done.stderr
    assert code == 1 or "Traceback" not in done.stderr
    return done


@pytest.fixture
def cli(tmp_path):
    """Run the command in this process, in the test's own folder, and check its exit code."""

    def run(*arguments, code=0, **variables):
        stdout, stderr = io.StringIO(), io.StringIO()
        with pytest.MonkeyPatch.context() as patch, redirect_stdout(stdout), redirect_stderr(stderr):
            patch.chdir(tmp_path)
            patch.setattr(sys, "argv", ["omni-nb", *map(str, arguments)])
            patch.setattr(signal, "signal", lambda *_: None)  # pytest keeps its own handlers
            for name, value in variables.items():
                patch.setenv(name, value)
            with pytest.raises(SystemExit) as stop:
                main()
        return checked(
            subprocess.CompletedProcess(arguments, stop.value.code, stdout.getvalue(), stderr.getvalue()), code
        )

    return run


@pytest.fixture
def cli_process(program, tmp_path):
    """As `cli`, in a process of its own. It takes seconds, so use it only where the process is what is tested."""

    def run(*arguments, code=0, **variables):
        command = [program, *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=os.environ | variables)
        return checked(done, code)

    return run


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback server for the paths in its `files`, with the headers that a Hugging Face client expects."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            body = self.server.files.get(self.path)
            self.send_response(404 if body is None else 200)
            self.send_header("Content-Length", len(body or b""))
            self.send_header("Content-Type", self.server.kind)
            self.send_header("ETag", f'"{len(body or b"")}"')
            self.send_header("X-Repo-Commit", "a" * 40)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(self.server.files.get(self.path, b""))

        def log_message(self, *_):
            pass

    monkeypatch.setenv("OMNI_NB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.files, running.url = {}, f"http://127.0.0.1:{running.server_port}"
        running.kind = "application/octet-stream"
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


certificates = cache(ssl.create_default_context)  # loading them takes longer than a test


class ModelHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"key": self.headers["Authorization"], "path": self.path})
        answer = self.server.answer(request)
        if isinstance(answer, int):
            answer = json.dumps(self.server.as_json(answer))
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
def serve_model(tmp_path, monkeypatch):
    """Start a loopback language model. Its `answer(request)` gives a reply's text, a status and a body, or a number.

    `as_json` makes a reply of that number, and `defaults` are for the `LanguageModel` that its `model()` returns.
    """

    def start(as_json, **defaults):
        server = servers.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), ModelHandler))
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.requests = []
        server.answer = lambda _: 4
        server.as_json = as_json
        server.headers = {"Retry-After-Ms": "1"}
        server.model = lambda **options: LanguageModel(server.url, "mock", **defaults | options)
        threading.Thread(target=server.serve_forever, args=[0.002], daemon=True).start()
        servers.callback(server.shutdown)
        return server

    monkeypatch.setenv("OMNI_NB_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("OMNI_NB_API_KEY", raising=False)
    monkeypatch.setattr(client, "FAULT_PAUSES", (0, 0, 0))
    monkeypatch.setattr(ssl, "create_default_context", certificates)
    with ExitStack() as servers:
        yield start
