"""What the explorer shows agrees with the library. tests/browser drives it in JupyterLab."""

import numpy as np

from omni_nb.omnimechanism.data.simulator import draw_world
from omni_nb.omnimechanism.experiments.explorer import TaskExplorer
from omni_nb.omnimechanism.method.mechanisms import risk


def title(explorer):
    return " ".join(explorer.figure().get_suptitle().split())


def test_fewer_are_asked_as_asking_costs_more_and_nothing_beats_the_optimum():
    world = draw_world(500, np.random.default_rng(0))
    explorer = TaskExplorer(world, world.truth)
    shares = []
    explorer.abstain.value = True
    explorer.miss.value = 3
    for cost in (0, 0.05, 0.5):
        explorer.cost.value = cost
        mechanisms = explorer.mechanisms()
        risks = {name: risk(world.truth, each, *explorer.task()) for name, each in mechanisms.items()}
        assert risks["The optimum"] <= min(risks.values()) + 1e-12
        shares.append((mechanisms["Our model"].method > 0).mean())
        assert f"we ask in {shares[-1]:.0%}" in title(explorer)
    assert shares[0] > shares[1] > shares[2] == 0
