"""The commands are thin calls of the library."""

import inspect

import ase.io
import pandas as pd
import pytest
from pymatgen.core import Structure

from omni_nb import cliqueflowmer
from omni_nb.cli import cliqueflowmer as commands
from omni_nb.cliqueflowmer.method.crystals import formula
from omni_nb.core.run.settings import load_settings, parameters_cell


def test_optimize_then_evaluate(cli, tmp_path):
    cli(*"cliqueflowmer optimize --starts 12 --keep 3 --require li,O --exclude F --out found".split())
    table = pd.read_csv(tmp_path / "found/tables/candidates.csv")
    assert len(table) == 3 and table["predicted"].is_monotonic_increasing
    for row in table.itertuples():
        crystal = ase.io.read(tmp_path / "found" / row.file)
        assert (
            formula(crystal.numbers) == row.formula
            and {"Li", "O"} <= set(crystal.symbols)
            and "F" not in crystal.symbols
        )
        assert len(Structure.from_file(tmp_path / "found" / row.file)) == row.atoms
    done = cli(*"cliqueflowmer evaluate found/tables/candidates.csv --steps 3 --jobs 1 --out scored".split())
    scores = pd.read_csv(tmp_path / "scored/tables/scores.csv")
    assert scores["formula"].tolist() == table["formula"].tolist() and "Stability was not measured" in done.stdout
    assert all(len(ase.io.read(tmp_path / "scored" / name)) for name in scores["file"].dropna())


@pytest.mark.parametrize("name", ["train", "optimize", "evaluate", "discover"])
def test_command_and_notebook_defaults_are_the_librarys(name):
    flags, options = (inspect.signature(getattr(each, name)).parameters for each in (commands, cliqueflowmer))
    assert all(flags[each].default == options[each].default for each in flags.keys() & options.keys())
    study = {}
    exec(parameters_cell(load_settings().notebook("cliqueflowmer")), study)
    assert all(
        study[each] == options[each].default for each in study.keys() & options.keys() - {"starts", "model", "data_dir"}
    )
