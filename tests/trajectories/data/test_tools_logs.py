"""Invented logs in each tool's layout."""

import json
import struct
import zipfile
import zlib

import h5py
import pyarrow
import pyarrow.feather
import pytest

from omni_nb import InputError
from omni_nb.trajectories import compare
from omni_nb.trajectories.data.logs import Reading
from omni_nb.trajectories.data.readers import read_runs


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
    return path


def curves(source, **options):
    """Each scored run's records, by system."""
    (runs,) = read_runs(source, Reading(**options)).runs.values()
    found = {name: [] for name in runs.systems}
    for run, system in enumerate(runs.system):
        found[runs.systems[system]].append(list(zip(*runs.curve(run), strict=True)))
    return found


def inspect_log(model, calls, **about):
    call = {"event": "model", "output": {"usage": {"total_tokens": 10}}}
    halfway = {"event": "score", "intermediate": True, "score": {"value": "P"}, "working_start": 1.5}
    grading = [{"event": "span_begin", "type": "scorers", "working_start": 4}, call]
    done = {
        "id": "one",
        "epoch": 1,
        "scores": {"check": {"value": "C"}},
        "events": [call, halfway, *[call] * calls, *grading],
    }
    broken = {"id": "one", "epoch": 2, "scores": {}, "error": {"message": "lost"}, "events": [call, halfway]}
    return {
        "status": "success",
        "eval": {"task": "maze", "task_id": model, "model": model} | about,
        "samples": [done, broken],
    }


def save_with_zstandard(path, members):
    """As stored members, whose headers then get Zstandard's method, and the unpacked size and checksum."""
    changes = []
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            plain = json.dumps(content).encode()
            packed = b"".join(pyarrow.compress(frame, "zstd", asbytes=True) for frame in (plain[:9], plain[9:]))
            archive.writestr(zipfile.ZipInfo(name, (1980, 1, 1, 0, 0, 0)), packed)
            before = struct.pack("<3H3I", 0, 0, 33, zlib.crc32(packed), len(packed), len(packed))
            changes.append((before, struct.pack("<3H3I", 93, 0, 33, zlib.crc32(plain), len(packed), len(plain))))
    for before, after in changes:
        path.write_bytes(path.read_bytes().replace(before, after))


def test_inspect_in_json_and_in_zstandard(tmp_path):
    save(tmp_path / "a.json", inspect_log("a", calls=1))
    log = inspect_log("b", calls=3)
    samples = {f"samples/one_epoch_{sample['epoch']}.json": sample for sample in log.pop("samples")}
    save_with_zstandard(tmp_path / "b.eval", {"header.json": log} | samples)
    assert {info.compress_type for info in zipfile.ZipFile(tmp_path / "b.eval").infolist()} == {93}
    assert curves(tmp_path) == {"a": [[(1, 0.5), (2, 1)]], "b": [[(1, 0.5), (4, 1)]]}
    assert curves(tmp_path, clock="tokens")["b"] == [[(10, 0.5), (40, 1)]]
    assert curves(tmp_path, clock="seconds")["b"] == [[(1.5, 0.5), (4, 1)]]
    assert compare(tmp_path).coverage["unscored"].tolist() == [1, 1]
    (tmp_path / "b.eval").write_bytes((tmp_path / "b.eval").read_bytes()[:200])
    with pytest.raises(InputError, match="b.eval is a damaged"):
        compare(tmp_path)


def test_one_model_with_two_setups_is_never_pooled_unasked(tmp_path):
    first = save(tmp_path / "a.json", inspect_log("m", 1, solver="react"))
    second = save(tmp_path / "b.json", inspect_log("m", 2, solver="plain"))
    with pytest.raises(InputError, match="different settings or folders. Give each a name"):
        compare(tmp_path)
    assert list(curves([f"old={first}", f"new={second}"])) == ["new", "old"]


def test_several_scorers_need_a_choice(tmp_path):
    for model in "ab":
        log = inspect_log(model, 1)
        log["samples"][0]["scores"]["style"] = {"value": {"tone": 0.25}}
        save(tmp_path / f"{model}.json", log)
    with pytest.raises(InputError, match="several scores: 'check', 'style.tone'. Choose one with --progress"):
        compare(tmp_path)
    assert curves(tmp_path, progress="style.tone")["a"] == [[(2, 0.25)]]


def test_harbor(tmp_path):
    def part(reward, dollars=None):
        return {"verifier_result": {"rewards": {"reward": reward}}, "agent_result": {"cost_usd": dollars}}

    def trial(folder, agent, **fields):
        about = {"id": folder, "task_name": "build", "agent_info": {"name": agent, "model_info": {"name": "m"}}}
        save(tmp_path / folder / "result.json", about | fields)

    save(tmp_path / "result.json", {"n_total_trials": 5, "stats": {}})
    trial("1", "a", **part(1, 3))
    trial(
        "2", "a", verifier_result=None, agent_result=None, exception_info={"exception_type": "SandboxBuildFailedError"}
    )
    trial("3", "a", **part(0, 1), reward_valid=False)
    trial("4", "b", **part(0.75), step_results=[part(1, 1), part(0.5, 2)])
    trial("5", "c", **part(0.5), step_results=[part(1, 1), part(0.5, 2)])
    (tmp_path / "1/notes.csv").write_text("task,score\n1,99\n")  # the agent's own output
    assert curves(tmp_path) == {"a m": [[(3, 1)]], "b m": [[(1, 0.5), (3, 0.75)]], "c m": [[(3, 0.5)]]}
    assert compare(tmp_path).coverage["unscored"].tolist() == [2, 0, 0]
    (tmp_path / "2/result.json").write_text('{"id": ')
    with pytest.raises(InputError, match="result.json, line 1, is not valid JSON"):
        compare(tmp_path)


def test_tau_bench_keeps_its_domains_apart(tmp_path):
    for model, turns in (("a", 1), ("b", 2)):
        for domain in ("Airline", "Retail"):
            talk = [{"role": "system", "content": f"# {domain} agent policy"}, *[{"role": "assistant"}] * turns]
            runs = [
                {"task_id": 0, "reward": 1.0, "traj": talk},
                {"task_id": 1, "reward": 0.0, "traj": [], "info": {"error": ""}},
            ]
            save(tmp_path / f"{model}-{domain.lower()}.json", runs)
    result = compare(tmp_path)
    assert result.pairs.query("measure == 'rpp'")[["benchmark", "a", "wins"]].values.tolist() == [
        ["airline", "a", 1],
        ["retail", "a", 1],
    ]
    assert set(result.coverage["unscored"]) == {1}


def test_tau2_bench(tmp_path):
    for model, cost in (("a", 0.5), ("b", 0.25)):
        runs = [
            {"task_id": "0", "trial": n, "reward_info": {"reward": n}, "agent_cost": cost, "messages": []}
            for n in (0, 1)
        ]
        about = {"agent_info": {"llm": model}, "environment_info": {"domain_name": "telecom"}}
        save(tmp_path / f"{model}.json", {"info": about, "simulations": runs})
    assert curves(tmp_path) == {"a": [[], [(0.5, 1)]], "b": [[], [(0.25, 1)]]}


def test_agentboards_older_keys_and_joined_lines(tmp_path):
    lines = {
        "a": (
            "[EXP] 0: [sr]: 1, [score]: 1.0, [score_state]: [(0, 0.5), (0, 0.5), (3, 1.0)] [EXP] 1: [sr]: 0, [score]: 0"
        ),
        "b": "[EXP] 0: [success rate]: False, [progress rate]: 0.5, [score state]: [['1', 0.5]]\r\n",
    }
    for system, text in lines.items():
        (tmp_path / system).mkdir()
        (tmp_path / system / "maze.txt").write_text(text)
    assert curves(tmp_path) == {"a": [[(1, 0.5), (4, 1)], []], "b": [[(2, 0.5)]]}
    (tmp_path / "b/maze.txt").write_text(lines["b"] + "[EXP] 1: [progress_rate]: 0.5, [score_state]: [(1, ")
    with pytest.raises(InputError, match="maze.txt, line 2 is cut short"):
        compare(tmp_path)


def test_minari_in_both_formats(tmp_path):
    about = {"total_episodes": 1, "total_steps": 3, "ref_max_score": 4}
    save(tmp_path / "a/data/metadata.json", about | {"data_format": "hdf5", "dataset_id": "a-v0"})
    with h5py.File(tmp_path / "a/data/main_data.hdf5", "w") as file:
        file["episode_0/rewards"] = [1, 0, 9]
        file["episode_0"].attrs.update(id=0, seed=7)
    save(tmp_path / "b/data/metadata.json", about | {"data_format": "arrow", "dataset_id": "b-v0"})
    save(tmp_path / "b/data/0/metadata.json", {"id": 0, "seed": 8})
    pyarrow.feather.write_feather(pyarrow.table({"rewards": [0.0, 2, 0, 0]}), tmp_path / "b/data/0/part-0.arrow")
    with pytest.raises(InputError, match="share no task"):
        compare(tmp_path)
    assert curves(tmp_path, task="episode") == {"a-v0": [[(1, 0.25), (3, 1)]], "b-v0": [[(2, 0.5)]]}
    pyarrow.feather.write_feather(pyarrow.table({"rewards": [-1.0, -1, 0]}), tmp_path / "b/data/0/part-0.arrow")
    with pytest.raises(InputError, match="only penalties"):
        compare(tmp_path, task="episode")


def test_inspects_graders_rescoring_and_limits(tmp_path):
    for model in "ab":
        log = inspect_log(model, 1)
        sample = log["samples"][0]
        sample["events"].insert(1, {"event": "model", "model": "judge", "output": {"usage": {"total_tokens": 1000}}})
        sample["events"][-2]["working_start"] = 3920
        save(tmp_path / f"{model}.json", log | {"samples": [sample | {"working_time": 2}]})
    assert curves(tmp_path, clock="tokens")["a"] == [[(10, 0.5), (20, 1)]]
    assert curves(tmp_path, clock="seconds")["a"] == [[(1.5, 0.5), (2, 1)]]
    save(tmp_path / "c.json", inspect_log("a", 1, config={"token_limit": 15}))
    with pytest.raises(InputError, match="different settings"):
        compare(tmp_path)


def test_a_solver_that_is_set_inside_the_task_is_a_setting(tmp_path):
    for calls in (1, 2):
        plan = {"steps": [{"solver": "agent", "params": {"calls": calls}}]}
        save(tmp_path / f"{calls}.json", inspect_log("m", calls) | {"plan": plan})
    with pytest.raises(InputError, match="different settings"):
        compare(tmp_path)


@pytest.mark.parametrize(
    "second, shuffled, outcome",
    [
        ("cab", True, [0, 3, 0]),
        ("cab", False, [0, 3, 0]),
        ("xya", True, [0, 1, 0]),
        ("ABC", False, [0, 3, 0]),  # the same questions in other words
        ("xyz", True, "share no task"),
        ("bba", True, "cannot be paired"),
    ],
)
def test_inspect_samples_with_no_ids_are_paired_by_their_input(second, shuffled, outcome, tmp_path):
    for model, questions in {"m": "abc", "n": second}.items():
        samples = [
            {
                "id": place,
                "epoch": 1,
                "input": [{"id": model, "content": text}],
                "scores": {"s": {"value": text in "aA"}},
            }
            for place, text in enumerate(questions, 1)
        ]
        dataset = {"sample_ids": [1, 2, 3], "shuffled": shuffled}
        save(tmp_path / f"{model}.json", inspect_log(model, 1, dataset=dataset) | {"samples": samples})
    if isinstance(outcome, str):
        with pytest.raises(InputError, match=outcome):
            compare(tmp_path)
    else:
        assert compare(tmp_path).pairs.iloc[0][["wins", "ties", "losses"]].tolist() == outcome
