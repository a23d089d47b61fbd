"""Our model against the baselines, on one simulated log."""

import pytest

from omni_nb.omnimechanism.experiments.regret import OURS, PLUG_IN, RETRAINED, run_simulations, simulate


@pytest.mark.long
def test_regret_on_one_log():
    regret = simulate(8000, 7, ["Our base", PLUG_IN, "Logistic"], 2000).regrets.groupby("policy")["regret"].mean()
    assert regret[OURS] < min(0.009, regret[RETRAINED] / 2, regret[PLUG_IN] + 0.001)
    assert regret["Logistic, boosted"] < regret["Logistic"] / 2


@pytest.mark.long
def test_each_size_runs_once_and_only_the_main_one_has_every_base():
    regrets = run_simulations(300, sizes=[200, 300], logs=1, seed=0, fresh=100, jobs=1).every
    assert regrets[regrets["policy"] == OURS].groupby("rows").size().to_dict() == {200: 24, 300: 24}
    assert set(regrets.loc[regrets["policy"] == "Logistic", "rows"]) == {300}
