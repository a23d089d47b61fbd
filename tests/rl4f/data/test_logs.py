"""Logs as people save them."""

import itertools
import json
from importlib import resources

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pytest

from omni_nb.core.errors import InputError
from omni_nb.rl4f.data.tables import read_log

ROLES = ["x", "u", ""]


def same(a, b):
    return np.allclose(a.values, b.values) and np.array_equal(a.stretch, b.stretch)


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%dT%H:%M:%S", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M:%S", "%d %b %Y %H:%M"]
)
@pytest.mark.parametrize("start", ["2026-03-04 20:00", "2026-03-12 20:00"])
def test_dates_in_any_spelling_across_midnight(spelling, start, first_order, tmp_path):
    table = first_order(runs=1)
    dated = table.assign(time=pd.date_range(start, periods=100, freq="10min").strftime(spelling))
    dated.sample(frac=1, random_state=0).rename(columns=str.upper).to_csv(
        tmp_path / "log.csv", sep=";", decimal=",", index=False
    )
    found = read_log(tmp_path / "log.csv", ROLES)
    assert same(found.log, read_log(table, ROLES).log) and found.log.period == 600 and not found.notes


def test_files_are_runs_and_repeated_rows_are_dropped(first_order):
    table = first_order(runs=3)
    files = [rows.drop(columns="run") for _, rows in pd.concat([table, table.iloc[5:9]]).groupby("run")]
    assert same(read_log(files, ROLES).log, read_log(table, ROLES).log)


def test_a_gap_in_time_ends_a_stretch(first_order):
    found = read_log(first_order(runs=1).drop([50, 51]), ROLES)
    assert np.bincount(found.log.stretch).tolist() == [0, 50, 48] and "row 52" in found.notes[0]


@pytest.mark.parametrize("column", ["x", "u"])
@pytest.mark.parametrize("junk", [np.nan, np.inf, 8e217, 6e-314, -999, 998.39])
def test_junk_is_named_and_never_used(column, junk, first_order):
    table = first_order(runs=2)
    table.loc[40, column] = junk
    found = read_log(table, ROLES)
    assert found.junk[["row", "column"]].to_numpy().tolist() == [["40", column]]
    assert np.abs(found.log.values).max() <= 1
    x, u = found.log.values.T
    moves = np.flatnonzero(found.log.ahead > 0)
    assert x[moves + 1] == pytest.approx(0.9 * x[moves] + 0.1 * u[moves]) and len(moves) >= 196


@pytest.mark.parametrize("junk", [850, -3276.8, 1e20])
@pytest.mark.parametrize("rows", [range(300, 306), range(100, 160), range(7, 1000, 30)])
def test_a_failed_sensor(junk, rows, first_order):
    table = first_order(runs=1, rows=1000)
    table.loc[rows, "x"] = junk
    assert read_log(table, ROLES).junk.query("column == 'x'")["row"].astype(int).tolist() == list(rows)


@pytest.mark.parametrize("memory", [0, 0.9])
def test_a_real_pulse_is_no_junk(memory):
    u = np.where(np.arange(2000) % 200 // 2 == 50, 1, np.random.default_rng(0).uniform(0.1, 0.12, 2000))
    x = list(itertools.accumulate(u[:-1], lambda x, u: memory * x + (1 - memory) * u, initial=0.11))
    assert read_log(pd.DataFrame({"x": x, "u": u}), ROLES).junk.empty


def test_a_sensor_that_drops_to_zero(first_order):
    table = first_order(runs=1, rows=1000).eval("x = x + 1.2").assign(other=lambda table: table["x"] ** 2)
    table.loc[300:305, "x"] = 0
    assert read_log(table, ["x,other", "u", ""]).junk["row"].astype(int).tolist() == list(range(300, 306))


def lagging(u, memory, noise=0.0):
    x = np.array(list(itertools.accumulate(u[:-1], lambda x, u: memory * x + (1 - memory) * u, initial=0.0)))
    return pd.DataFrame({"x": 20 + x + np.random.default_rng(1).normal(0, noise, len(u)), "u": u})


STEPS = np.random.default_rng(0).uniform(-1, 1, 40).repeat(50)


@pytest.mark.parametrize("columns", [["x"], ["x", "u"]])
@pytest.mark.parametrize("noise, last", [(0.02, 330), (0.02, 1500), (0.02, 1999), (0, 420)])
def test_a_frozen_sensor_or_logger(noise, last, columns):
    table = lagging(STEPS, 0.97, noise)
    table.loc[310:last, columns] = table.loc[310, columns].to_numpy()
    junk = read_log(table, ROLES).junk
    assert junk["row"].astype(int).tolist() == list(range(311, last + 1))
    assert set(junk["fault"]) == {"frozen at its last value"}


@pytest.mark.parametrize("noise", [0, 0.001, 0.01, 0.05])
@pytest.mark.parametrize("decimals", [1, 2, 3, 6])
@pytest.mark.parametrize("memory", [0, 0.3, -0.5, 0.8, 0.99])
def test_a_state_that_settles_is_not_frozen(memory, decimals, noise):
    assert read_log(lagging(STEPS, memory, noise).round({"x": decimals}), ROLES).junk.empty


def test_the_tokamak_has_many_rests_and_no_junk():
    shots = resources.files("omni_nb") / "rl4f/data/torax_shots.parquet"
    assert read_log(str(shots), ["te_*,ti_*,ne_*", "beam,ecrh,ecrh_location,gas", ""]).junk.empty


def test_other_real_rests_are_not_frozen():
    rng = np.random.default_rng(0)
    noisy = lagging(STEPS, 0.9, 0.02)
    pump = rng.uniform(-1, 1, 2000) * (np.arange(2000) % 200 < 150)
    ramp = itertools.accumulate(STEPS[:-1], lambda x, u: x + np.clip(u - x, -0.05, 0.05), initial=0.0)
    rests = {
        "at a limit": noisy.assign(x=noisy["x"].clip(19.5, 20.5)),
        "read now and then": noisy.assign(x=noisy["x"][::15].to_numpy().repeat(15)[:2000]),
        "a tank whose pump is off": pd.DataFrame({"x": np.append(0, pump.cumsum()[:-1]), "u": pump}),
        "a motor that reaches its place": pd.DataFrame({"x": np.round(list(ramp), 6), "u": STEPS}),
    }
    assert [name for name, table in rests.items() if len(read_log(table, ROLES).junk)] == []


@pytest.mark.parametrize("column, junk", [("x", 18.5), ("x", 22), ("x", "I/O Timeout"), ("u", 4)])
def test_one_wrong_cell_near_the_usual_range(column, junk):
    table = lagging(STEPS, 0.97, 0.01).astype(object)
    table.loc[[640, 1240], column] = junk
    assert read_log(table, ROLES).junk[["row", "column"]].to_numpy().tolist() == [["640", column], ["1240", column]]


@pytest.mark.parametrize("delay", [0, 15, 50])
@pytest.mark.parametrize("width, memory", [(5, 0.7), (1, 0)])
def test_a_pulse_that_shows_late_is_no_junk(width, memory, delay):
    u = np.random.default_rng(0).normal(0, 0.01, 2000) + (np.arange(2000) % 500 // width == 40)
    assert read_log(lagging(np.roll(u, delay), memory, 0.005).assign(u=u), ROLES).junk.empty


def test_a_flow_that_stops_with_its_pump_is_no_junk():
    u = np.where(np.arange(2000) % 700 // 60 == 5, 0, 70 + 10 * STEPS)
    assert read_log(pd.DataFrame({"x": np.roll(u, 1) / 2, "u": u}), ROLES).junk.empty


@pytest.mark.parametrize("spelling, period", [("{0}:{1:02}:00", 1800), ("{0:02}:{1:02}", 30)])
def test_elapsed_times(spelling, period, first_order):
    table = first_order(runs=1)
    found = read_log(table.assign(time=[spelling.format(*divmod(30 * row, 60)) for row in range(100)]), ROLES)
    assert same(found.log, read_log(table, ROLES).log) and found.log.period == period


def test_plain_names_and_switches(first_order):
    table = first_order().eval("u = (u > 0) * 1")
    saved = table.assign(u=table["u"].map({0: "OFF", 1: "On"})).rename(columns={"run": "Trial ID", "time": "Time (s)"})
    assert same(read_log(saved[::-1], ROLES).log, read_log(table, ROLES).log)


def test_padding_with_zeros_is_junk_and_a_start_at_rest_is_not(first_order):
    table = first_order(runs=1)
    assert read_log(table, ROLES).junk.empty
    table["x"] += 40
    table.loc[60:, ["x", "u"]] = 0
    assert len(read_log(table, ROLES).log) == 60


@pytest.mark.parametrize(
    "spoil, roles, message",
    [
        (lambda table: table.drop(columns="run"), ROLES, "comes twice.*--run"),
        (lambda table: table.assign(time=table["time"] ** 2), ROLES, "Resample"),
        (lambda table: table.assign(x=table["x"].astype(object).mask(table.index == 7, "7x")), ROLES, "row 7.*'7x'"),
        (lambda table: table.assign(run=table["run"].mask(table.index == 7)), ROLES, "row 7.*run is missing"),
        (
            lambda table: table.assign(x=table["x"].where(table.index % 2 == 0)),
            ROLES,
            "'x' has a value in only 150.*resample",
        ),
        (lambda table: table.eval("time = time * (1 + 0.4 * (run == 2))"), ROLES, "row 200, has another step"),
        (lambda table: table, ["x", "x", ""], "two roles"),
        (lambda table: table, ["y_*", "u", ""], "matches 'y_"),
        (lambda table: table, ["", "u", ""], "Name the --states"),
    ],
)
def test_refusals_name_the_cause(spoil, roles, message, first_order):
    with pytest.raises(InputError, match=message):
        read_log(spoil(first_order(runs=3)), roles)


@pytest.fixture
def episodes(first_order):
    return [(rows[["x"]].to_numpy(), rows[["u"]].to_numpy()[:-1]) for _, rows in first_order(runs=12).groupby("run")]


@pytest.mark.parametrize("kind", ["hdf5", "arrow"])
def test_minari(kind, episodes, first_order, tmp_path):
    data = tmp_path / "data"
    data.mkdir()
    (data / "metadata.json").write_text(json.dumps({"data_format": kind}))
    for number, (seen, done) in enumerate(episodes):
        if kind == "hdf5":
            with h5py.File(data / "main_data.hdf5", "a") as file:
                file[f"episode_{number}/observations"], file[f"episode_{number}/actions"] = seen, done
        else:
            (data / str(number)).mkdir()
            table = pa.table({"observations": seen.tolist(), "actions": [*done.tolist(), [0.0]]})
            pyarrow.feather.write_feather(table, data / f"{number}/part-0.arrow")
    assert same(read_log(tmp_path, ["", "", ""]).log, read_log(first_order(runs=12), ROLES).log)


@pytest.mark.parametrize("by_shot", [False, True])
def test_the_papers_files(by_shot, episodes, first_order, tmp_path):
    shots = [(seen[:-1], seen[1:], done, np.roll(done, 1, 0)) for seen, done in episodes]
    with h5py.File(tmp_path / "log.h5", "w") as file:
        if by_shot:
            for number, shot in enumerate(shots):
                for name, values in zip(("states", "next_states", "actions", "pre_actions"), shot, strict=True):
                    file[f"{170000 + number}/tracking_{name}"] = values
        else:
            for name, values in zip(
                ("observations", "next_observations", "actions", "pre_actions"), zip(*shots, strict=True), strict=True
            ):
                file[name] = np.vstack(values)
            file.create_dataset("hidden_states", (10**6, 25, 1, 256), "f4", chunks=True)
    assert same(read_log(tmp_path / "log.h5", ["", "", ""]).log, read_log(first_order(runs=12), ROLES).log)


def test_another_hdf5_file_is_refused(tmp_path):
    with h5py.File(tmp_path / "log.h5", "w") as file:
        file["x"] = np.zeros(3)
    with pytest.raises(InputError, match="not laid out"):
        read_log(tmp_path / "log.h5", ["", "", ""])
