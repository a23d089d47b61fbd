"""Each result says which file or row it came from, and the manifest has every file's hash."""

import json
import os

import ase.io
import pandas as pd
import pytest
from ase.build import bulk

from omni_nb import InputError
from omni_nb.cliqueflowmer import Model, evaluate, optimize
from omni_nb.cliqueflowmer.data.cif import to_cif
from omni_nb.cliqueflowmer.data.datasets import load_dataset
from omni_nb.core.io.records import sha256

QUICK = {"steps": 0, "jobs": 1, "progress": False}
CRYSTALS = [bulk("NaCl", "rocksalt", a=5.6), bulk("MgO", "rocksalt", a=4.2)]


@pytest.fixture
def runs(tmp_path):
    paths = [tmp_path / run / "CONTCAR" for run in ("run1", "run2")]
    for path, crystal in zip(paths, CRYSTALS, strict=True):
        path.parent.mkdir()
        ase.io.write(path, crystal)
    return paths


@pytest.mark.parametrize("given", ["files", "folders", "table"])
def test_files_of_one_name_are_told_apart_and_each_is_hashed(given, runs, tmp_path):
    sources = {"files": runs, "folders": [path.parent for path in runs], "table": pd.DataFrame({"file": runs})}[given]
    names = ["run1/CONTCAR", "run2/CONTCAR"]
    scored = evaluate(sources, **QUICK)
    found = optimize(sources, steps=2, drafts=1, progress=False)
    assert scored.scores["name"].tolist() == sorted(found.table["start"]) == names
    for result, out in ((scored, tmp_path / "scored"), (found, tmp_path / "found")):
        result.save(out)
        text = (out / "manifest.json").read_text()
        inputs = json.loads(text)["inputs"]
        assert [inputs[name]["sha256"] for name in names] == [sha256(path) for path in runs]
        assert "weights.safetensors" in inputs and str(tmp_path) not in text + (out / "report.html").read_text()


@pytest.mark.parametrize("column", ["material_id", "entry"])
def test_a_tables_ids_come_back_as_they_were_written(column, tmp_path):
    ids = ["007", "20231001000000000001"]
    pd.DataFrame({column: ids, "cif": map(to_cif, CRYSTALS)}).to_csv(tmp_path / "table.csv")
    evaluate(tmp_path / "table.csv", **QUICK).save(tmp_path / "scored")
    assert pd.read_csv(tmp_path / "scored/tables/scores.csv", dtype=str)[column].tolist() == ids
    assert Model.load().predict(tmp_path / "table.csv")[column].tolist() == ids
    found = optimize(tmp_path / "table.csv", strength=0, steps=1, drafts=1, progress=False).table
    assert found.set_index("formula")[f"start_{column}"].to_dict() == {"NaCl": ids[0], "MgO": ids[1]}


def test_an_index_or_keys_are_ids():
    by_id = {"salt": CRYSTALS[0], "magnesia": CRYSTALS[1]}
    frame = pd.DataFrame({"cif": map(to_cif, CRYSTALS)}, index=list(by_id))
    for source, column in ((by_id, "id"), (frame, "index"), (frame["cif"], "index")):
        assert Model.load().predict(source)[column].tolist() == list(by_id)


def test_only_a_column_that_is_used_may_not_repeat(salts):
    notes = pd.DataFrame(0, salts.index, ["note", "note"])
    assert len(load_dataset(salts.join(notes), "mass").table) == len(salts)
    with pytest.raises(InputError, match="several columns called 'note'"):
        load_dataset(salts.join(notes), "note")


def test_a_name_that_is_not_utf8(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / os.fsdecode(b"b\xe9ta.cif")).write_text(to_cif(CRYSTALS[0]))
    evaluate(tmp_path / "in", **QUICK).save(tmp_path / "scored")
    assert pd.read_csv(tmp_path / "scored/tables/scores.csv")["name"].tolist() == ["b\ufffdta.cif"]


def test_a_word_for_a_gap_is_no_value_of_the_target(salts):
    table = salts.assign(mass=["null", "-", *salts["mass"][2:]])
    assert [entry.problem for entry in load_dataset(table, "mass").skipped] == ["no value of mass"] * 2
