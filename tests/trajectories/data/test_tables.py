"""Tables as people write them give the same answer as a clean one, or a message that names the cause."""

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.trajectories import compare, simulate_runs

RUNS = simulate_runs([0.1, 0.4], tasks=8)
HEADER = "system,task,time,progress\n"


@pytest.fixture(scope="module")
def clean():
    return compare(RUNS).pairs


def test_other_spellings_orders_and_files(clean, tmp_path):
    mixed = RUNS.sample(frac=1, random_state=0).set_axis(["Agent", "Task ID", "Steps", "Progress"], axis=1)
    text = mixed.to_csv(index=False, sep=";", decimal=",")
    (tmp_path / "a.csv").write_text(f"Runs of March\n\n{text}\n\n", encoding="utf-16")
    mixed.to_excel(tmp_path / "b.xlsx", index=False)
    (tmp_path / "each").mkdir()
    for name, part in RUNS.groupby("system"):
        part.drop(columns="system").to_csv(tmp_path / f"each/{name}.csv.gz", index=False)
    for source in (tmp_path / "a.csv", tmp_path / "b.xlsx", tmp_path / "each", [tmp_path / "a.csv"] * 2):
        pd.testing.assert_frame_equal(compare(source).pairs, clean)


def test_flags_name_columns_and_say_what_rewards_are(clean):
    gains = 40 * RUNS.groupby(["system", "task"])["progress"].diff().fillna(0)
    table = RUNS.assign(progress=gains).set_axis(["who", "what", "when", "reward"], axis=1).iloc[::-1]
    names = {"system": "who", "task": "what", "time": "when"}
    with pytest.raises(InputError, match="--rewards totals, or --rewards increments"):
        compare(table, **names)
    with pytest.raises(InputError, match="--goal"):
        compare(table, **names, rewards="increments")
    pd.testing.assert_frame_equal(compare(table, **names, rewards="increments", goal=40).pairs, clean)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "a,1,1,0.5\nb,1,1,50\n", r"runs.csv, row 3, column 'progress': '50' is outside 0 to 1.*--goal"),
        (HEADER + "a,1,1,-0.1\nb,1,1,1\n", r"row 2.*outside 0 to 1"),
        (HEADER + "a,1,-1,0.5\nb,1,1,1\n", r"runs.csv, row 2, column 'time': '-1' is negative.*Count from the start"),
        (HEADER + "a,1,1,0.5\nb,1,soon,1\n", r"runs.csv.*row 3.*'soon'"),
        (HEADER + "a,1,1,0.5\nb,1,inf,1\n", r"runs.csv.*row 3"),
        (HEADER + "a,1,1,0.5\n,1,2,1\n", r"row 3, column 'system': the cell is empty"),
        (HEADER + "a,1,1,0.5\nb,2,1,1\n", r"runs.csv, the systems 'a', 'b' share no task.*same ids"),
        (HEADER + "a,1,1,0.5\na,2,1,1\n", r"runs.csv, there is one system alone, 'a'. Add"),
        (HEADER + "a,1,1,0.5\nb,1,1,\n", r"no run of 'b' has a score"),
        ("system,task,success\na,1,yes\nb,1,timeout\n", r"row 3.*'timeout' is no score"),
        ("system,task,success,cost\na,1,0,1\na,1,1,2\nb,1,1,1\n", r"row 3.*separate trials"),
        ("system,task,progress\na,1,0\na,1,1\nb,1,1\n", r"row 3.*--time"),
        ("system,task,score,success\na,1,0,0\nb,1,1,1\n", r"could each be the progress. Choose one with --progress"),
        ("system,task,score,tokens,cost\na,1,0,1,1\nb,1,1,1,1\n", r"could each be the time"),
        ("system,thing,score\na,1,0\nb,1,1\n", r"no column 'task'.*--task"),
    ],
)
def test_bad_input_names_the_file_the_row_and_the_remedy(text, message, tmp_path):
    (tmp_path / "runs.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        compare(tmp_path / "runs.csv")


def test_the_clock_is_chosen_and_never_mixed():
    table = pd.DataFrame({"system": list("ab"), "task": 1, "passed": True, "tokens": [1, 2], "seconds": [2, 1]})
    assert [compare(table, clock=name).pairs["preference"].iloc[-1] for name in ("tokens", "Seconds")] == [1, -1]
    assert "--margin" in compare(table, clock="seconds").warnings[0]
    with pytest.raises(InputError, match="different clocks"):
        compare([table[:1].drop(columns="tokens"), table[1:].drop(columns="seconds")])
    with pytest.raises(InputError, match="no clock called 'dollars'"):
        compare(table.drop(columns="seconds"), clock="dollars")


def test_missing_is_not_failed_and_an_unknown_cost_is_not_free():
    a = pd.DataFrame(
        {"system": "a", "task": range(6), "score": [1, 1, 1, 1, np.nan, 0], "cost": [2, 2, 2, 0, 2, np.nan]}
    )
    result = compare(pd.concat([a, a.assign(system="b", score=1, cost=1)]))
    counts = result.pairs.set_index("measure")[["wins", "ties", "losses"]]
    assert counts.loc["sr"].tolist() == [0, 4, 1] and counts.loc["rpp"].tolist() == [0, 0, 4]
    assert result.coverage.iloc[0][["success", "unscored", "untimed"]].tolist() == [0.8, 1, 1]


def test_too_many_systems_are_refused_at_once():
    with pytest.raises(InputError, match="up to 200 systems"):
        compare(pd.DataFrame({"system": range(201), "task": 1, "score": 1}))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("system,task,go,step,progress\na,1,x,0,0\na,1,x,5,1\na,1,y,0,0\nb,1,x,6,1\n", "row 4.*another 'go'.*--trial"),
        ("system,task,step,tokens,progress\na,1,1,90,0\na,1,2,80,1\nb,1,1,150,1\n", "row 3.*total since the run began"),
        ("system,task,Turn,tokens,progress\na,1,1,90,0\na,1,2,80,1\nb,1,1,150,1\n", "row 3.*total since the run began"),
        (HEADER + "a,1,1767225600,1\nb,1,1767225700,1\n", "row 2.*looks like a date"),
    ],
)
def test_rows_that_only_look_like_a_curve_are_refused(text, message, tmp_path):
    (tmp_path / "runs.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        compare(tmp_path / "runs.csv", clock="tokens" * ("tokens" in text))


def test_a_clock_chooses_its_column_and_never_relabels_another():
    table = pd.DataFrame({"system": list("ab"), "task": 1, "score": 1, "time": [1, 2], "cost_usd": [2, 1]})
    assert [compare(table, clock=name).pairs["preference"].iloc[-1] for name in ("", "dollars", "cost")] == [1, -1, -1]
    with pytest.raises(InputError, match="--time"):
        compare(table, clock="tokens")


def test_no_system_in_a_folder_is_pooled_or_lost_unsaid(tmp_path):
    table = pd.DataFrame({"task": [1, 2], "score": [1, 0.5]})
    for name in ("good/seed0.csv", "bad/seed0.csv", "good/notes.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        table.to_csv(tmp_path / name, index=False)
    with pytest.raises(InputError, match="'seed0', with different settings or folders"):
        compare(tmp_path)
    table.to_json(tmp_path / "good/lines.jsonl", orient="records", lines=True)
    table.to_json(tmp_path / "good/list.json", orient="records")
    result = compare(tmp_path / "good")
    assert result.coverage["system"].tolist() == ["lines", "list", "seed0"] and "'notes.txt'" in result.warnings[0]


def test_rounding_is_no_difference_in_progress():
    levels = {"a": [np.float32(0.7), 0.3333, 0.999999], "b": [0.7, 1 / 3, 1]}
    table = pd.DataFrame(
        [(name, task, float(level)) for name, each in levels.items() for task, level in enumerate(each)]
    )
    assert set(compare(table.set_axis(["system", "task", "score"], axis=1)).pairs["ties"]) == {3}


def test_few_shared_or_untied_tasks_are_not_made_to_look_like_many():
    a = pd.DataFrame({"system": "a", "task": range(100), "score": 1})
    result = compare(pd.concat([a, a.assign(system="b", score=[0] * 4 + [1] * 96)]))
    assert not result.power["power"].any() and result.measures["tasks_for_half"].isna().all()
    assert "only 2 in common" in compare(pd.concat([a, a.assign(system="b", task=range(98, 198))])).warnings[0]


def test_trials_or_each_steps_own_cost_are_not_taken_for_a_curve():
    rng = np.random.default_rng(0)
    rows = pd.MultiIndex.from_product([list("ab"), range(30), range(4)], names=["system", "task", "nth"]).to_frame(
        False
    )
    trials = rows.assign(progress=(rng.random(240) < 0.3) * 1, cost=rng.random(240))
    for table in (trials, trials.drop(columns="nth"), trials.assign(progress=trials["nth"] / 3)):
        with pytest.raises(InputError, match="progress falls.*--trial.*add them up"):
            compare(table)
    success = trials.groupby("system")["progress"].mean().tolist()
    assert compare(trials.rename(columns={"nth": "Rep"})).coverage["success"].tolist() == pytest.approx(success)
    best = trials.groupby(["system", "task"])["progress"].max().groupby("system").mean().tolist()
    assert compare(trials, rewards="totals").coverage["success"].tolist() == pytest.approx(best)


@pytest.mark.parametrize("benchmarks, tasks", [(list("xyxy"), 4), (list("xxyy"), 2)])
def test_pooled_benchmarks_keep_their_tasks_apart(benchmarks, tasks):
    table = pd.DataFrame({"system": list("aabb"), "benchmark": benchmarks, "progress": [1, 0, 0, 0], "cost": 1})
    ids = [[1, 1, 1, 1], [2, 2, 2, 2]] if tasks == 4 else [[1, 2, 1, 2]]
    result = compare(pd.concat([table.assign(task=each) for each in ids]), benchmark="none")
    assert result.coverage["success"].tolist() == [0.5, 0] and set(result.measures["comparisons"]) == {tasks}
