"""Killed runs, full disks, damaged caches, rival runs, and a real cluster."""

import errno
import hashlib
import importlib
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from omni_nb import InputError, RunError, cluster
from omni_nb.core.io.downloads import Variant, obtain
from omni_nb.core.report.publishing import claiming
from omni_nb.core.report.report import Report
from omni_nb.core.run import code, remote, state
from omni_nb.core.run.parallel import run_tasks

COMMAND = "ogbench cohort.csv --label label --models elastic_net,mlp --folds 4 --repeats 2 --epochs 150 --out".split()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("OMNI_NB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "state"


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    """A simulated cohort, and the predictions of a run on it that nothing disturbed."""
    from omni_nb.ogbench import compare

    folder, rng = tmp_path_factory.mktemp("whole"), np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(40, 400))).add_prefix("gene")
    table.assign(label=np.where(table["gene0"] > 0, "a", "b")).to_csv(folder / "cohort.csv", index=False)
    compare(folder / "cohort.csv", "label", models="elastic_net,mlp", folds=4, epochs=150, jobs=1).save(folder / "out")
    return (folder / "cohort.csv").read_bytes(), (folder / "out/tables/predictions.csv").read_bytes()


def entries(cache):
    return [path for path in cache.glob("*") if not path.suffix]


def until(condition, running):
    while not condition():
        assert running.poll() is None, "the run ended too soon"
        time.sleep(0.01)


def test_a_killed_run_goes_on_to_the_same_numbers(uninterrupted, cli, program, cache, tmp_path):
    (tmp_path / "cohort.csv").write_bytes(uninterrupted[0])
    for stop, finished in ((signal.SIGINT, 2), (signal.SIGKILL, 6)):
        running = subprocess.Popen(
            [program, *COMMAND, "out", "--jobs", "1"],
            cwd=tmp_path,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores Ctrl-C
        )
        until(lambda finished=finished: len(entries(cache)) >= finished, running)
        with pytest.raises(InputError, match="Another run is writing"):
            Report("A rival", command="ogbench").write(tmp_path / "out")
        running.send_signal(stop)
        assert running.wait() in (130, -9) and not (tmp_path / "out").exists()
    kept = entries(cache)
    kept[0].write_bytes(kept[0].read_bytes()[:-9])
    assert f"{len(kept) - 1} of 16 were finished" in cli(*COMMAND, "out", "--jobs", 1).stderr
    assert (tmp_path / "out/tables/predictions.csv").read_bytes() == uninterrupted[1]
    assert not entries(cache) and not list(tmp_path.glob(".out*"))


def test_a_key_follows_inputs_parameters_and_code(monkeypatch):
    import torch

    def key(values=(1.0, 2.0), power=2):
        return state.task_keys(pow, [(torch.tensor(values), pd.DataFrame({"a": ["x"]}), power)])[0]

    keys = [key(), key((1.0, 3.0)), key(power=3)]
    assert keys[0] == key() and len(set(keys) - {None}) == 3
    monkeypatch.setattr(state, "code_version", lambda: "edited")
    assert key() not in keys and state.task_keys(pow, [(entries,), (threading.Lock(),)]) == [None, None]


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """A user's module, and a function that changes its constant and imports it again."""

    def write(sign):
        source = (
            f"import functools\nSIGN = {sign}\ndef plain(x): return SIGN * x\n@functools.cache\ndef cached(x): pass"
        )
        (tmp_path / "lab_model.py").write_text(source)
        sys.modules.pop("lab_model", None)
        importlib.invalidate_caches()
        return importlib.import_module("lab_model")

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), *sys.path]))
    monkeypatch.setattr(code, "_LOADED", {})
    yield write
    sys.modules.pop("lab_model", None)


def test_a_user_s_code_gets_no_key_wherever_it_lies(lab, tmp_path, monkeypatch):
    monkeypatch.setattr(code, "_LIBRARIES", (*code._LIBRARIES, str(tmp_path)))
    module = lab(1)
    wrapped = [
        module.plain,
        module.cached,
        partial(module.cached, 1),
        np.vectorize(module.plain),
        {"a": [module.plain]},
    ]
    assert state.task_keys(pow, [(each,) for each in wrapped]) == [None] * 5


def test_our_own_tasks_get_keys():
    from omni_nb.ogbench.data.datasets import simulate_modules
    from omni_nb.ogbench.method.arms import MODELS

    assert all(state.task_keys(pow, [(arm, simulate_modules(8)[0], np.log) for arm in MODELS.values()]))


def test_local_workers_run_the_mended_module(lab):
    assert run_tasks(lab(-1).plain, [(2,)] * 4, 2) == [-2] * 4
    assert run_tasks(lab(1).plain, [(2,)] * 4, 2) == [2] * 4


def test_workers_end_with_their_parent():
    script = "import time; from omni_nb.core.run.parallel import run_tasks\n"
    script += "run_tasks(lambda: print(flush=True) or time.sleep(99), [()] * 2, 2)"
    running = psutil.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    assert running.stdout.readline()
    assert len(running.children()) >= 2
    running.kill()
    running.communicate(timeout=60)  # the pipe closes when the last of them is gone


def test_a_temporary_folder_that_cannot_be_written_is_done_without(tmp_path):
    pytest.importorskip("resource")
    script = "import resource, numpy; from omni_nb.core.run.parallel import run_tasks\n"
    script += "resource.setrlimit(resource.RLIMIT_FSIZE, (10**5, 10**5))\n"
    script += "print(run_tasks(len, [(numpy.ones(10**6),)] * 3, 2))"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.strip() == str([10**6] * 3) and "Traceback" not in done.stderr


def test_a_want_of_memory_is_never_a_result(cache):
    import torch

    with pytest.raises(MemoryError):
        run_tasks(torch.empty, [(2**60,)], 1)
    assert not entries(cache)


def test_state_is_not_used_when_off_or_not_ours(cache, monkeypatch):
    (key,) = state.task_keys(pow, [(2, 3)])
    monkeypatch.setenv("OMNI_NB_STATE", "keep")
    state.store(key, "planted")
    assert run_tasks(pow, [(2, 3)], 1) == ["planted"]
    monkeypatch.setenv("OMNI_NB_STATE", "off")
    assert run_tasks(pow, [(2, 3), (2, 4)], 1) == [8, 16] and len(entries(cache)) == 1
    monkeypatch.delenv("OMNI_NB_STATE")
    (cache / key).chmod(0o666)
    assert run_tasks(pow, [(2, 3)], 1) == [8]


def test_a_cache_without_room_costs_only_resuming(monkeypatch, capsys, cache):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "replace", full)
    assert run_tasks(pow, [(2, 3), (2, 4)], 1) == [8, 16] and not list(cache.iterdir())
    assert capsys.readouterr().err.count("cannot be resumed: No space") == 1


def test_a_dead_worker_is_a_clear_error():
    with pytest.raises(RunError, match="fewer --jobs"):
        run_tasks(os._exit, [(1,), (1,)], 2)


def test_a_disk_that_fills_leaves_the_earlier_report(program, tmp_path):
    resource = pytest.importorskip("resource")
    Report("Earlier", command="offloading score").write(tmp_path / "out")
    (tmp_path / "steps.csv").write_text("actor,counterfactual_steps\nai,3\n")
    before = sorted(tmp_path.rglob("*"))
    done = subprocess.run(
        [program, "offloading", "score", "steps.csv", "--out", "out"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)),  # the system refuses longer files
    )
    assert done.returncode == 1 and "Could not write" in done.stderr and "Traceback" not in done.stderr
    assert sorted(tmp_path.rglob("*")) == before and "Earlier" in (tmp_path / "out/manifest.json").read_text()


def test_a_run_killed_between_the_renames_is_repaired(tmp_path):
    Report("Earlier").write(tmp_path / "out")
    (tmp_path / "out/mine.txt").write_text("notes")
    (left := tmp_path / ".out.omni_nb-killed").mkdir()
    (left / "lock").touch()
    (tmp_path / "out").rename(left / "earlier")
    with claiming(tmp_path / "out", ""):
        assert (tmp_path / "out/mine.txt").read_text() == "notes" and not left.exists()


def test_a_cut_download_is_refused_and_a_damaged_one_fetched_again(server, tmp_path):
    def cut(listener):
        with listener.accept()[0] as connection:
            connection.recv(9999)
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nhalf")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=cut, args=(listener,), daemon=True).start()
        with pytest.raises(InputError, match="Could not download"):
            obtain("A", [Variant("a", None, f"http://127.0.0.1:{listener.getsockname()[1]}/a")])
    assert not (tmp_path / "cache/a").exists()
    server.files["/a"], variants = b"right", [Variant("a", hashlib.sha256(b"right").hexdigest(), f"{server.url}/a")]
    obtain("A", variants).write_bytes(b"rot")
    assert obtain("A", variants).read_bytes() == b"right"


@pytest.fixture
def dask(tmp_path, lab):
    """A real scheduler and two worker processes on loopback: its address, and the processes."""
    program, file, processes = Path(sys.executable).with_name("dask"), tmp_path / "scheduler.json", []

    def start(*words):
        command = [program, *words, "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        processes.append(psutil.Popen([*command, "--scheduler-file", file], stderr=subprocess.DEVNULL))

    start("scheduler", "--port", "0")
    for threads in "12":
        start("worker", "--no-nanny", "--nthreads", threads)
    try:
        until(lambda: file.exists() and file.read_text().endswith("}"), processes[0])
        with remote.connect(address := json.loads(file.read_text())["address"]) as client:
            client.wait_for_workers(2)
        yield address, processes
    finally:
        for process in processes:
            with suppress(psutil.Error):
                process.kill()
                process.wait()


def test_a_cluster_gives_the_local_numbers_though_a_worker_is_killed(
    dask, lab, uninterrupted, cli, program, cache, tmp_path, monkeypatch
):
    address, (scheduler, *workers) = dask
    with cluster(address):
        assert set(run_tasks(lambda: time.sleep(0.1) or os.getpid(), [()] * 12)) == {each.pid for each in workers}
        with pytest.raises(ZeroDivisionError):
            run_tasks(divmod, [(1, 0)])
        with monkeypatch.context() as patch, pytest.raises(RunError, match="another version"):
            patch.setattr(remote, "source_hash", lambda: "other")
            run_tasks(pow, [(2, 3)])

    (tmp_path / "cohort.csv").write_bytes(uninterrupted[0])
    running = subprocess.Popen([program, *COMMAND, "out", "--scheduler", address], cwd=tmp_path)
    until(lambda: len(entries(cache)) >= 4, running)
    workers[0].kill()
    assert len(entries(cache)) < 16 and running.wait() == 0
    assert (tmp_path / "out/tables/predictions.csv").read_bytes() == uninterrupted[1]

    busy = sum(workers[1].cpu_times()[:2])
    cli("reproduce", "offloading", "--profile", "smoke", "-p", "trials", 40, "--scheduler", address)
    assert sum(workers[1].cpu_times()[:2]) > busy + 0.5
    again = cli("verify", "offloading", "--profile", "smoke", "-p", "trials", 40, "--jobs", 1)
    assert "largest gap" not in again.stdout

    with cluster(address):
        assert run_tasks(lab(-1).plain, [(2,)]) == [-2]
        with pytest.raises(RunError, match="still holds 'lab_model'.*Restart the workers"):
            run_tasks(lab(1).plain, [(2,)])


def test_a_cluster_that_dies_is_reported_in_our_words(dask):
    address, (scheduler, *workers) = dask
    script = "import sys, time; from omni_nb import RunError; from omni_nb.core.run.parallel import run_tasks\n"
    script += "try: run_tasks(time.sleep, [(0,)] + [(99,)] * 3, progress='Naps')\n"
    script += "except RunError as error: sys.exit(str(error))"
    variables = os.environ | {"OMNI_NB_SCHEDULER": address}
    running = subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True, env=variables)
    with remote.connect(address) as client:
        until(lambda: any(client.processing().values()), running)
    for worker in workers:
        worker.kill()
    assert any("Waiting for a worker" in line for line in running.stderr)
    scheduler.kill()
    rest = running.stderr.read()
    assert "Lost the scheduler" in rest and "Traceback" not in rest and "distributed" not in rest
