"""`omni-nb omnimechanism fit` and `decide`."""

import inspect

import numpy as np
import pandas as pd
import pytest

from omni_nb import omnimechanism
from omni_nb.cli import omnimechanism as commands
from omni_nb.omnimechanism import Model, simulate_log

CASES = simulate_log(200, seed=1)


def test_the_commands(cli, log, tmp_path):
    log.head(500).to_csv(tmp_path / "log.csv", index=False)
    CASES.assign(wage=np.resize([0.0, 9.0], 200)).to_csv(tmp_path / "cases.csv", index=False)
    (tmp_path / "loss.csv").write_text("decision,C,B,A,note\nA,1,1,0,\nB,1,0,1,\nC,0,1,1,\nrefer,0.2,0.2,0.2,slow\n")
    roles = "--label label --method method --response response --context x1,x2,x5 --ai ai --hidden hidden"
    roles += " --base logistic --auditors task"
    done = cli(*f"omnimechanism fit log.csv {roles} --out model".split())
    assert "Asking is worth it" in done.stdout and "sway" in (tmp_path / "model/report.html").read_text()
    deciding = "omnimechanism decide model cases.csv --cost hidden=wage --cost shown=inf --cost explained=wage".split()
    cli(*deciding, "--loss", "loss.csv", "--out", "decided")
    table = pd.read_csv(tmp_path / "decided/tables/decisions.csv")
    assert table["row"].tolist() == list(range(2, 202)) and "refer" in set(table["decision"])
    assert set(table["method"][1::2]) == {"ai_alone"} and set(table["method"]) == {"ai_alone", "hidden", "explained"}
    assert (table["decision"].isna() == table["decision_if_A"].notna()).all()
    assert "omnimechanism fit" in cli(*deciding, "--out", "model", code=2).stderr and Model.load(tmp_path / "model")
    assert "METHOD=X" in cli(*deciding, "--cost", "0.1", "--out", "other", code=2).stderr


@pytest.mark.parametrize("name", ["plan", "fit", "decide", "monitor"])
def test_command_defaults_are_the_librarys(name):
    flags, options = (inspect.signature(getattr(each, name)).parameters for each in (commands, omnimechanism))
    assert flags.keys() - options.keys() - {"scheduler", "encoding"} == {"out", "latex"}
    defaults = {each: ",".join(o.default) if isinstance(o.default, tuple) else o.default for each, o in options.items()}
    assert all(flags[each].default == defaults[each] for each in flags.keys() & options.keys())
