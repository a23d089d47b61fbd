"""Our model against the baselines, on one simulated log."""

import pytest

from omni_nb.omnimechanism.experiments.regret import OURS, PLUG_IN, RETRAINED, simulate


@pytest.mark.long
def test_regret_on_one_log():
    regret = simulate(8000, 7, ["Our base", PLUG_IN, "Logistic"], 2000).regrets.groupby("policy")["regret"].mean()
    assert regret[OURS] < min(0.009, regret[RETRAINED] / 2, regret[PLUG_IN] + 0.001)
    assert regret["Logistic, boosted"] < regret["Logistic"] / 2
