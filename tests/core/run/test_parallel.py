"""Worker processes on this machine."""

import os
import subprocess
import sys

import psutil
import pytest

from omni_nb import RunError
from omni_nb.core.run.parallel import run_tasks


def test_local_workers_run_the_mended_module(lab):
    assert run_tasks(lab(-1).plain, [(2,)] * 4, 2) == [-2] * 4
    assert run_tasks(lab(1).plain, [(2,)] * 4, 2) == [2] * 4


@pytest.mark.long
def test_workers_end_with_their_parent():
    script = "import time; from omni_nb.core.run.parallel import run_tasks\n"
    script += "run_tasks(lambda: print(flush=True) or time.sleep(999), [()] * 2, 2)"
    running = psutil.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    assert running.stdout.readline()
    assert len(running.children()) >= 2
    running.kill()
    running.communicate(timeout=300)  # the pipe closes when the last of them is gone


def test_a_temporary_folder_that_cannot_be_written_is_done_without(tmp_path):
    pytest.importorskip("resource")
    script = "import resource, numpy; from omni_nb.core.run.parallel import run_tasks\n"
    script += "resource.setrlimit(resource.RLIMIT_FSIZE, (10**5, 10**5))\n"
    script += "print(run_tasks(len, [(numpy.ones(10**6),)] * 3, 2))"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.strip() == str([10**6] * 3) and "Traceback" not in done.stderr


@pytest.mark.long
def test_a_dead_worker_is_a_clear_error():
    with pytest.raises(RunError, match="fewer --jobs"):
        run_tasks(os._exit, [(1,), (1,)], 2)
