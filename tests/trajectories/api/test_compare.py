"""The command, its tables and its words."""

import subprocess
import sys

import pandas as pd

from omni_nb.trajectories import compare, simulate_runs

COLUMNS = {
    "pairs": "benchmark measure a b wins ties losses preference low high p p_adjusted",
    "systems": "benchmark measure system score rank_low rank_high",
    "measures": "benchmark measure comparisons ties pairs separated",
}


def test_a_reversal_is_warned_of_with_its_tasks_and_names_stay_text(cli, tmp_path):
    dear = pd.DataFrame({"system": "<b>dear</b>", "task": range(60), "resolved": 1, "cost": 5})
    cheap = dear.assign(system="=$cheap^$", cost=1, resolved=[0] * 15 + [1] * 45)
    pd.concat([dear, cheap]).to_csv(tmp_path / "runs.csv", index=False)
    said = cli("trajectories", "compare", "runs.csv", "--out", "out").stdout
    assert said.startswith("By return-paired preference (RPP), =$cheap^$ is clearly first.")
    assert "who scored, and who was cheaper" in said and "By success, <b>dear</b> is clearly first" in said
    assert "Warning: <b>dear</b> succeeds on 25 more tasks in 100" in said and "such as 15, 16, 17" in said
    assert "<b>dear" not in (tmp_path / "out/report.html").read_text()
    for name, columns in COLUMNS.items():
        table = pd.read_csv(tmp_path / f"out/tables/{name}.csv")
        assert set(columns.split()) <= set(table) and list(table["measure"].unique()) == [
            "sr",
            "pr",
            "lr",
            "rpp",
            "ipp",
        ]
    behind = pd.read_csv(tmp_path / "out/tables/reversal_tasks.csv")
    assert sorted(behind["task"]) == list(range(15, 60))
    assert behind[["level", "preferred_time", "other_time"]].drop_duplicates().values.tolist() == [[1, 1, 5]]
    assert {path.stem for path in tmp_path.glob("out/figures/*")} == {"ranks", "curves", "matrix", "tasks_needed"}
    assert not compare(tmp_path / "runs.csv", margin=4).warnings


def test_more_trials_are_not_more_tasks():
    runs = simulate_runs([0.1, 0.3], tasks=5)
    repeated = pd.concat([runs.assign(trial=trial) for trial in range(10)])
    pd.testing.assert_frame_equal(compare(runs).pairs, compare(repeated).pairs)


def test_holm_is_stricter_and_curves_are_not_called_final_scores():
    runs = simulate_runs([0.1, 0.2, 0.3, 0.4], tasks=20)
    usual, strict = compare(runs), compare(runs, correction="Holm")
    gap = strict.pairs["p_adjusted"] - usual.pairs["p_adjusted"]
    assert gap.min() >= -1e-12 and gap.max() > 0.01 and "cheaper" not in repr(usual)


def test_with_no_times_and_with_no_progress_at_all(tmp_path):
    table = pd.DataFrame({"system": list("ab"), "task": 1, "score": 0})
    untimed = compare(table)
    assert list(untimed.measures["measure"]) == ["sr", "pr"] and "no times" in untimed.answer[1]
    timed = compare(table.assign(cost=1))
    assert "all the systems tie" in timed.answer[0]
    timed.save(tmp_path / "out")


def test_it_never_imports_torch(tmp_path):
    code = (
        "import sys; from omni_nb.trajectories import *; "
        "compare(simulate_runs(tasks=3)).save('out'); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
