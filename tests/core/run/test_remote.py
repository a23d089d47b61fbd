"""A real Dask cluster on loopback."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest

from omni_nb import RunError, cluster
from omni_nb.core.run import remote
from omni_nb.core.run.parallel import run_tasks

pytestmark = pytest.mark.long


def until(condition, running):
    while not condition():
        assert running.poll() is None, "the run ended too soon"
        time.sleep(0.01)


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


def test_tasks_run_on_every_worker_with_our_source_and_the_user_s_latest(dask, lab, tmp_path, monkeypatch):
    address, (scheduler, *workers) = dask

    def meet():
        """Return only once both workers are in a task."""
        (tmp_path / f"{os.getpid()}.here").touch()
        while len(list(tmp_path.glob("*.here"))) < 2:
            time.sleep(0.01)
        return os.getpid()

    with cluster(address):
        assert set(run_tasks(meet, [()] * 12)) == {each.pid for each in workers}
        with pytest.raises(ZeroDivisionError):
            run_tasks(divmod, [(1, 0)])
        with monkeypatch.context() as patch, pytest.raises(RunError, match="another version"):
            patch.setattr(remote, "part_hashes", lambda: {"core": "other"})
            run_tasks(pow, [(2, 3)])
        workers[0].kill()  # so that the same one runs both versions
        workers[0].wait()
        assert run_tasks(lab(-1).plain, [(2,)]) == [-2]
        with pytest.raises(RunError, match="still holds 'lab_model'.*Restart the workers"):
            run_tasks(lab(1).plain, [(2,)])


def test_a_shared_argument_outlives_the_worker_that_held_it(dask, tmp_path):
    def first_to_run_dies(values, number):
        with suppress(FileExistsError):
            (tmp_path / "died").touch(exist_ok=False)
            os._exit(1)
        return values.sum() + number

    values = np.ones(10**5)
    with cluster(dask[0]):
        assert run_tasks(first_to_run_dies, [(values, n) for n in range(4)]) == [10**5 + n for n in range(4)]
    assert (tmp_path / "died").exists()


def test_a_cluster_gives_the_local_numbers_though_a_worker_is_killed(dask, uninterrupted, cli, program, tmp_path):
    address, (scheduler, *workers) = dask
    command, predictions = uninterrupted
    with remote.connect(address) as client:
        by_address = {name: psutil.Process(pid) for name, pid in client.run(os.getpid).items()}
        for worker in workers:
            worker.suspend()  # so that whatever it is given stays unfinished
        running = subprocess.Popen([program, *command, "--scheduler", address], cwd=tmp_path)
        until(lambda: any(client.processing().values()), running)
        busy = next(name for name, tasks in client.processing().items() if tasks)
        by_address.pop(busy).kill()
        by_address.popitem()[1].resume()
        assert running.wait() == 0
        assert (tmp_path / "out/tables/predictions.csv").read_bytes() == predictions

        before = client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)
        cli("reproduce", "offloading", "--profile", "smoke", "--scheduler", address)
        assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > before
    assert "largest gap" not in cli("verify", "offloading", "--profile", "smoke", "--jobs", 1).stdout


def test_a_cluster_that_dies_is_reported_in_our_words(dask):
    address, (scheduler, *workers) = dask
    script = "import sys, time; from omni_nb import RunError; from omni_nb.core.run.parallel import run_tasks\n"
    script += "try: run_tasks(time.sleep, [(0,)] + [(999,)] * 3, progress='Naps')\n"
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
