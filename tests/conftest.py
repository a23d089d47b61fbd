import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests already run side by side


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


@pytest.fixture
def cli(program, tmp_path):
    """Run the real command in the test's own folder, and check its exit code."""

    def run(*arguments, code=0, **variables):
        command = [program, *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=os.environ | variables)
        assert done.returncode == code, done.stderr
        assert code == 1 or "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback server for the paths in its `files`, with the headers that a Hugging Face client expects."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            body = self.server.files.get(self.path)
            self.send_response(404 if body is None else 200)
            self.send_header("Content-Length", len(body or b""))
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
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield running
        running.shutdown()
