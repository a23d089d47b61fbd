"""Counts on real logs, against those of an independent prototype. Its pairs were found by paired t-tests."""

import json
from math import comb

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from omni_nb import InputError
from omni_nb.core.io.downloads import Variant
from omni_nb.core.io.records import sha256
from omni_nb.trajectories import compare
from omni_nb.trajectories.data import public
from omni_nb.trajectories.data.files import file_log
from omni_nb.trajectories.data.logs import Reading
from omni_nb.trajectories.data.readers import read_runs
from omni_nb.trajectories.method.measures import all_pairs, task_preferences, time_preferences
from omni_nb.trajectories.method.runs import as_runs
from omni_nb.trajectories.method.significance import adjusted

# Systems, tasks and comparisons; then ties, and pairs found, for each measure.
AGENTBOARD = {
    "alfworld": (12, 134, 8844, [7442, 4695, 4216, 4413, 4404], [35, 44, 40, 45, 46]),
    "babyai": (12, 112, 7392, [5642, 3848, 3010, 3166, 3214], [44, 42, 40, 40, 40]),
    "jericho": (12, 20, 1320, [1214, 689, 561, 600, 609], [9, 27, 30, 25, 26]),
    "pddl": (12, 60, 3960, [3232, 1766, 1491, 1554, 1573], [25, 47, 45, 43, 45]),
    "scienceworld": (12, 90, 5940, [5072, 2840, 2506, 2595, 2609], [36, 53, 51, 51, 51]),
    "tool-operation": (9, 40, 1440, [1110, 410, 272, 305, 324], [13, 22, 17, 19, 19]),
    "tool-query": (12, 60, 3960, [2731, 1140, 578, 704, 768], [50, 51, 52, 54, 54]),
    "webshop": (12, 251, 16566, [12729, 5790, 2781, 3260, 3551], [49, 45, 47, 51, 46]),
}
# Tasks and comparisons; ties, and pairs found, for SR and RPP; and pairs reversed.
OPENHANDS = {
    "commit0": (16, 8943, [6742, 5276], [56, 27], 0),
    "gaia": (165, 87888, [55371, 21180], [436, 401], 81),
    "swe-bench": (500, 277405, [228865, 53148], [369, 513], 135),
    "swe-bench-multimodal": (103, 41661, [34121, 25958], [108, 132], 0),
    "swt-bench": (433, 223444, [150072, 42765], [470, 511], 139),
}


def preferences_of(runs):
    return task_preferences(runs, all_pairs(runs))


def t_tests(preferences):
    count = np.isfinite(preferences).sum(-1)
    with np.errstate(invalid="ignore", divide="ignore"):
        t = np.nanmean(preferences, -1) / np.nanstd(preferences, -1, ddof=1) * np.sqrt(count)
    return np.nan_to_num(2 * stats.t.sf(np.abs(t), count - 1), nan=1)


def found(preferences, correction="bh"):
    return np.array([adjusted(p, correction) < 0.05 for p in t_tests(preferences)])


@pytest.fixture(scope="module")
def board(logs):
    return public.public_runs("agentboard", str(logs))[0]


def test_agentboard_counts(board):
    assert list(board) == list(AGENTBOARD) and sum(len(runs.best) for runs in board.values()) == 9084
    by_holm = 0
    for name, runs in board.items():
        values = preferences_of(runs)
        counts = ((values == 0).sum((1, 2)).tolist(), found(values).sum(1).tolist())
        assert (len(runs.systems), len(runs.tasks), values[0].size, *counts) == AGENTBOARD[name]
        by_holm += found(values, "holm").sum(1)
    assert by_holm.tolist() == [198, 263, 266, 272, 268]


def test_agentboard_through_the_public_function(logs):
    result = compare(logs / "agentboard/progress.csv")
    totals = result.measures.groupby("measure", sort=False).sum()
    assert totals["ties"].tolist() == [39172, 21178, 15415, 16597, 17052]
    assert set(totals["comparisons"]) == {49422} and set(totals["pairs"]) == {498}
    pair = result.pairs.query("benchmark == 'alfworld' and a == 'claude2' and b == 'gpt-4'")
    assert pair["preference"].tolist() == pytest.approx(
        [-0.186567, -0.313433, -0.455224, -0.397388, -0.351990], abs=1e-6
    )
    published = result.coverage.set_index(["benchmark", "system"]).loc["alfworld", "gpt-4"]
    assert (published["success"], published["progress"]) == pytest.approx((0.433, 0.655), abs=5e-4)
    assert set(result.reversals["benchmark"]) == {"webshop"}


def test_agentboards_flags_and_missing_curves(logs, board):
    table = pd.read_csv(logs / "agentboard/runs.csv")
    assert (len(table), table["curve_missing"].sum()) == (13008, 808)
    flags = table.astype({"task": str}).set_index(["benchmark", "system", "task"])["success"].sort_index()
    disagreements = []
    for name, runs in board.items():
        keys = [(name, runs.systems[s], runs.tasks[t]) for s, t in zip(runs.system, runs.task, strict=True)]
        disagreements += (flags[keys] - (runs.best == 1)).tolist()
    assert (disagreements.count(1), disagreements.count(-1)) == (6, 5)


def test_exact_zeros_would_miss_ties_and_pooled_levels_would_change_ipp(board):
    missed = changed = 0
    for runs in board.values():
        values = preferences_of(runs)
        for task in range(len(runs.tasks)):
            curves = [runs.curve(runs.trials(system, task)[0]) for system in range(len(runs.systems))]
            levels = np.unique(np.concatenate([reached for _, reached in curves]))
            pooled = []
            for times, reached in curves:
                within = levels[levels <= reached.max(initial=0)]
                pooled.append((times[np.searchsorted(reached, within)], within))
            for place, (a, b) in enumerate(all_pairs(runs)):
                missed += time_preferences(*curves[a], *curves[b], 0.0)[1] != 0 and values[3, place, task] == 0
                changed += abs(time_preferences(*pooled[a], *pooled[b], 0.0)[2] - values[4, place, task]) > 1e-9
    assert (missed, changed) == (16597 - 15991, 4549)


def test_openhands_counts(logs):
    for name, runs in public.public_runs("openhands", str(logs))[0].items():
        every = preferences_of(runs)
        assert np.array_equal(every[2], every[3], equal_nan=True) and np.array_equal(every[3], every[4], equal_nan=True)
        values = every[[0, 3]]
        clear = found(values)
        turned = (clear.all(0) & (np.nanmean(values, 2).prod(0) < 0)).sum()
        counts = (np.isfinite(values[1]).sum(), (values == 0).sum((1, 2)).tolist(), clear.sum(1).tolist(), turned)
        assert (len(runs.tasks), *counts) == OPENHANDS[name] and values.shape[1] == 561


def test_openhands_unknown_costs_never_win_and_never_lower_a_success_rate(logs):
    read = read_runs(logs / "openhands/runs.csv.gz", Reading())
    assert sum(len(runs.best) + runs.unscored.sum() for runs in read.runs.values()) == 51451
    assert sum(runs.unscored.sum() for runs in read.runs.values()) == 477
    assert sum((~runs.timed).sum() for runs in read.runs.values()) == 1965 + 53
    codex = [runs.count(~runs.timed)[np.char.startswith(runs.systems, "acp-codex")] for runs in read.runs.values()]
    assert np.sum(codex) == 1757 + 3  # which have no cost at all
    swt = read.runs["swt-bench"]
    assert swt.unscored[swt.systems.index("Nemotron-3-Nano")] == 406
    assert len(swt.systems) == 43 and sum("/" in name for name in swt.systems) == 9

    table = pd.read_csv(logs / "openhands/runs.csv.gz").query("benchmark == 'swe-bench'")
    result = compare(table[table["system"].isin(["acp-codex/GPT-5.5", "DeepSeek-V4-Pro", "claude-fable-5"])])
    assert result.coverage["success"].tolist() == pytest.approx([0.732, 0.78, 0.958])
    assert result.systems.query("measure == 'rpp'")["system"].tolist() == ["DeepSeek-V4-Pro", "claude-fable-5"]
    assert "claude-fable-5 succeeds on 23 more" in result.warnings[0] and "acp-codex" in result.warnings[1]


def test_swe_benchs_winner_by_cost_is_21st_by_success(logs):
    table = pd.read_csv(logs / "openhands/runs.csv.gz").query("benchmark == 'swe-bench' and ~system.str.contains('/')")
    ranks = compare(table.query("resolved == 0 or cost > 0")).systems.set_index(["system", "measure"])["rank"]
    assert (ranks["DeepSeek-V4-Pro", "rpp"], ranks["DeepSeek-V4-Pro", "sr"]) == (1, 21)


def test_tau_bench_is_a_null_case(logs):
    runs = public.public_runs("taubench", str(logs))[0]["airline"]
    assert runs.count(runs.best == 1).tolist() == [21, 22, 20, 21]
    solved = np.bincount(runs.task, runs.best).astype(int)
    passes = [np.mean([comb(count, k) / comb(4, k) for count in solved]) for k in (1, 2, 3, 4)]
    assert passes == pytest.approx([0.420, 0.273, 0.220, 0.200], abs=5e-4)
    values = preferences_of(runs)
    assert (values[0].size, (values[0] == 0).sum(), (values[3] == 0).sum()) == (300, 212, 149)
    assert not found(values).any() and t_tests(values)[3].min() == pytest.approx(0.322, abs=5e-4)
    result = compare(pd.read_csv(logs / "taubench/airline.csv").drop(columns="system"), system="trial")
    assert not result.measures["separated"].any() and "cannot tell the systems apart" in result.answer[-1]


@pytest.mark.parametrize(
    ("files", "means", "ties"),
    [
        ("claude2/jericho gpt-4/jericho", [-0.35, -0.320536, -0.35, -0.344291, -0.347321], [13, 5, 3, 4, 6]),
        (
            "claude2/tool-operation lemur-70b/tool-operation",
            [0.125, 0.218922, 0.3, 0.194724, 0.201148],
            [31, 12, 8, 10, 10],
        ),
    ],
)
def test_agentboards_own_files(logs, files, means, ties):
    pairs = compare([logs / f"layouts/agentboard/{name}.txt" for name in files.split()]).pairs
    assert pairs["preference"].tolist() == pytest.approx(means, abs=1e-6) and pairs["ties"].tolist() == ties


def test_agentboards_missing_and_short_curves(logs):
    def counts(name):
        runs = as_runs(
            file_log(logs / f"layouts/agentboard/{name}.txt", Reading()).points.rename(columns={"steps": "time"})
        )
        return len(runs.best), (~runs.timed & (runs.best > 0)).sum()

    assert counts("deepseek-67b/jericho") == (20, 7) and counts("gpt-4/webarena") == (245, 30)
    assert file_log(logs / "layouts/agentboard/gpt-4/all_results.txt", Reading(), is_named=False) is None
    result = compare(logs / "layouts/agentboard")
    assert "deepseek-67b" not in set(result.systems.query("measure == 'rpp'")["system"])
    assert "'webarena' was left out" in result.warnings[-1]


def test_openhands_own_files(logs):
    result = compare(logs / "layouts/openhands")
    assert (16 * result.coverage["success"]).tolist() == [9, 3, 9] and not result.coverage["untimed"].any()
    assert result.pairs.query("measure == 'rpp' and a == 'GPT-5.4'")["preference"].tolist() == [0.1875, 0.5]


def test_inspects_own_files_and_a_trajectory_with_no_reward(logs):
    scored, unscored = (logs / f"layouts/inspect/{name}.eval" for name in ("scored", "unscored"))
    points = file_log(scored, Reading()).points
    assert (len(points), points["progress"].sum(), set(points["steps"])) == (10, 8, {1})
    with pytest.raises(InputError, match="no run of 'b' has a score"):
        compare({"a": scored, "b": unscored})
    with pytest.raises(InputError, match="trajectory.json has no reward"):
        compare(logs / "layouts/atif/trajectory.json")


def test_public_files_are_downloaded_and_checked(server, tmp_path, monkeypatch):
    assert [len(public.pinned_files(name)) for name in public.PUBLIC] == [93, 170, 1]
    pins = []
    for model in "ab":
        name = f"openhands/{model}/instance_results/bugs.json"
        server.files[f"/{name}"] = json.dumps({"one": {"resolved": model == "a", "cost": 2}}).encode()
        (tmp_path / "file").write_bytes(server.files[f"/{name}"])
        pins.append(Variant(name, sha256(tmp_path / "file"), f"{server.url}/{name}"))
    monkeypatch.setattr(public, "pinned_files", lambda _: pins)
    runs = public.public_runs("openhands")[0]["bugs"]
    assert (runs.systems, runs.best.tolist()) == (["a", "b"], [1, 0])
    pins[0] = Variant("other.json", "0" * 64, pins[0].url)
    with pytest.raises(InputError, match="expected hash"):
        public.public_runs("openhands")
