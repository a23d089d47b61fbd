"""Runs with different seeds share no random numbers."""

import ast
import json
import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from omni_nb.core.seeds import spawn_seeds
from omni_nb.omnimechanism.experiments import regret


@given(st.integers(0, 2**40))
def test_neighbouring_seeds_spawn_different_ones(seed):
    assert len({*spawn_seeds(seed, 50), *spawn_seeds(seed + 1, 50)}) == 100
    assert spawn_seeds(seed, 50)[:3] == spawn_seeds(seed, 3)


def test_omnimechanism_s_runs_share_no_log(monkeypatch):
    logs = []

    def fitted_laws(log, world, name, seed):
        logs.append(log.label.tobytes() + log.weight.tobytes())
        return {regret.OURS: world.truth}

    monkeypatch.setattr(regret, "fitted_laws", fitted_laws)
    monkeypatch.setattr(regret, "_policies", lambda *_: {})
    monkeypatch.setattr(regret, "BASES", ["Our base"])
    monkeypatch.setenv("OMNI_NB_STATE", "off")
    first, second = (regret.run_simulations(100, [], 3, seed, fresh=10, jobs=1) for seed in (0, 1))
    assert len(set(logs)) == len(logs) == 6 and not np.isin(first.every["seed"], second.every["seed"]).any()


def test_no_paper_counts_up_from_a_seed(root):
    def is_seed(node):
        return re.fullmatch(r"(\w+\.)*(seed|random_state)", ast.unparse(node))

    sums = []
    for path in root.glob("nbs/**/*.ipynb"):
        cells = json.loads(path.read_bytes())["cells"]
        code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
        for node in ast.walk(ast.parse(code)) if "seed" in code else []:
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
                sums += [f"{path.name}: {ast.unparse(node)}" for side in (node.left, node.right) if is_seed(side)]
    assert not sums
