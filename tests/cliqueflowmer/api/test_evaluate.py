"""`evaluate`, as a user calls it."""

import pandas as pd
import pytest
from ase import Atoms
from ase.build import bulk
from ase.calculators.emt import EMT

from omni_nb import InputError
from omni_nb.cliqueflowmer import evaluate

SALT, OTHER_SALT = bulk("NaCl", "rocksalt", a=5.65), bulk("NaCl", "cesiumchloride", a=3.5)
QUIET = {"jobs": 1, "progress": False}


def test_failures_are_marked_and_count_in_every_rate(tmp_path):
    reference = pd.DataFrame({"structure": [SALT, bulk("K"), bulk("Al")], "formation_energy_per_atom": [-2.0, 0, 0]})
    crystals = {
        "known": SALT,
        "twin": SALT.repeat((2, 1, 1)),
        "polymorph": OTHER_SALT,
        "in a hole": bulk("KCl", "rocksalt", a=6.3),
        "reference lacks": bulk("MgO", "rocksalt", a=4.2),
        "isolated": Atoms("Na", cell=[9, 9, 9], pbc=True),
        "collapsed": Atoms("Na", cell=[0.01, 30, 30], pbc=True),
        "plutonium": Atoms("Cf", cell=[3, 3, 3], pbc=True),
    }
    result = evaluate(crystals.values(), reference=reference, **QUIET)
    table, rates = result.scores.set_axis(list(crystals)), result.summary.set_index("figure")["value"]
    assert all(name in table["problem"][name] for name in list(crystals)[4:])
    assert table["valid"].tolist() == [True] * 5 + [False] * 3 and rates["valid"] == 5 / 8 and rates["unique"] == 4 / 8
    assert table["novel"][:5].tolist() == [False, False, True, True, True]
    assert table["e_above_hull"]["known"] == pytest.approx(table["formation_energy"]["known"] + 2)
    assert table["formation_energy"]["known"] == pytest.approx(-2.1, abs=0.1) and table["hole"].sum() == 1
    assert not table.loc[["in a hole", "reference lacks"], ["stable", "metastable", "sun", "sun_star"]].any(axis=None)
    result.save(tmp_path / "report")
    assert len(list(tmp_path.glob("report/relaxed/*.cif"))) == 5


def test_a_report_is_written_even_if_every_structure_fails(tmp_path):
    evaluate(Atoms("Na", cell=[9, 9, 9], pbc=True), **QUIET).save(tmp_path / "report")
    assert "isolated" in (tmp_path / "report/report.html").read_text(encoding="utf-8")


def test_another_calculator_needs_its_own_elemental_energies():
    options = {"calculator": EMT(), "progress": False}
    assert evaluate(bulk("Cu"), **options).scores["formation_energy"].isna().all()
    scores = evaluate(bulk("Cu"), elemental_energies={"cu": -1}, **options).scores
    assert scores["formation_energy"][0] == pytest.approx(scores["energy"][0] + 1)
    with pytest.raises(InputError, match="elemental energies"):
        evaluate(bulk("Cu"), reference="mp20", **options)


def test_sodium_is_not_a_missing_value(tmp_path):
    (tmp_path / "elements.csv").write_text("element,energy_per_atom\nNa,-1\nCl,-3\n")
    scores = evaluate(SALT, elemental_energies=tmp_path / "elements.csv", steps=0, **QUIET).scores
    assert scores["formation_energy"][0] == pytest.approx(scores["energy"][0] + 2)


def test_a_kept_relaxation_is_the_same_and_a_damaged_one_is_redone(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("OMNI_NB_STATE", "keep")
    first, again = (evaluate([OTHER_SALT.copy()], steps=5, jobs=1).scores for _ in range(2))
    assert "1 of 1 were finished" in capsys.readouterr().err and first.equals(again)
    (entry,) = tmp_path.glob("cache/state/*")
    entry.write_bytes(entry.read_bytes()[:-1] + b"!")
    assert evaluate([OTHER_SALT], steps=5, jobs=1).scores.equals(first) and "finished" not in capsys.readouterr().err
