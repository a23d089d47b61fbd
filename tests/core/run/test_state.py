"""Finished work is kept, and a killed run goes on from it."""

import errno
import os
import signal
import subprocess
import sys
import threading
from functools import partial

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.core.report.report import Report
from omni_nb.core.run import code, state
from omni_nb.core.run.parallel import run_tasks

# The program, made to stop and wait for a signal once it has kept some more results.
PAUSING = """
import os, signal, sys
from omni_nb.cli.root import main
from omni_nb.core.run import state

def store_then_pause(key, result, store=state.store, kept=[]):
    store(key, result)
    kept.append(key)
    if len(kept) == 3:
        print("paused", flush=True)
        sys.stdin.read()

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores Ctrl-C
state.store = store_then_pause
main()
"""


@pytest.mark.long
def test_a_killed_run_goes_on_to_the_same_numbers(uninterrupted, cli, entries, tmp_path):
    command, predictions = uninterrupted
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    for stop, exit_code in ((signal.SIGINT, 130), (signal.SIGKILL, -9)):
        with subprocess.Popen([sys.executable, "-c", PAUSING, *command, "--jobs", "1"], cwd=tmp_path, **pipes) as run:
            assert run.stdout.readline() == b"paused\n"
            with pytest.raises(InputError, match="Another run is writing"):
                Report("A rival", command="ogbench").write(tmp_path / "out")
            run.send_signal(stop)
            assert run.wait() == exit_code and not (tmp_path / "out").exists()
    kept = entries()
    assert len(kept) == 6
    kept[0].write_bytes(kept[0].read_bytes()[:-9])
    assert "5 of 16 were finished" in cli(*command, "--jobs", 1).stderr
    assert (tmp_path / "out/tables/predictions.csv").read_bytes() == predictions
    assert not entries() and not list(tmp_path.glob(".out*"))


def test_a_key_follows_inputs_parameters_and_code(monkeypatch):
    import torch

    def key(values=(1.0, 2.0), power=2):
        return state.task_keys(pow, [(torch.tensor(values), pd.DataFrame({"a": ["x"]}), power)])[0]

    keys = [key(), key((1.0, 3.0)), key(power=3)]
    assert keys[0] == key() and len(set(keys) - {None}) == 3
    monkeypatch.setattr(state, "code_version", lambda parts: "edited")
    assert key() not in keys and state.task_keys(pow, [(key,), (threading.Lock(),)]) == [None, None]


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
    from omni_nb.ogbench.data.simulation import simulate_modules
    from omni_nb.ogbench.method.arms import MODELS

    assert all(state.task_keys(pow, [(arm, simulate_modules(8)[0], np.log) for arm in MODELS.values()]))


def test_a_want_of_memory_is_never_a_result(entries):
    import torch

    with pytest.raises(MemoryError):
        run_tasks(torch.empty, [(2**60,)], 1)
    assert not entries()


def test_state_is_not_used_when_off_or_not_ours(cache, entries, monkeypatch):
    (key,) = state.task_keys(pow, [(2, 3)])
    monkeypatch.setenv("OMNI_NB_STATE", "keep")
    state.store(key, "planted")
    assert run_tasks(pow, [(2, 3)], 1) == ["planted"]
    monkeypatch.setenv("OMNI_NB_STATE", "off")
    assert run_tasks(pow, [(2, 3), (2, 4)], 1) == [8, 16] and len(entries()) == 1
    monkeypatch.delenv("OMNI_NB_STATE")
    (cache / key).chmod(0o666)
    assert run_tasks(pow, [(2, 3)], 1) == [8]


def test_a_cache_without_room_costs_only_resuming(monkeypatch, capsys, cache):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "replace", full)
    assert run_tasks(pow, [(2, 3), (2, 4)], 1) == [8, 16] and not list(cache.iterdir())
    assert capsys.readouterr().err.count("cannot be resumed: No space") == 1
