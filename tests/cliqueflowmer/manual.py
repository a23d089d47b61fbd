"""What tests/test_manual.py needs to run this paper's examples: simulated files, and smaller settings."""

from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
from ase import Atoms
from ase.build import bulk

from omni_nb.cliqueflowmer.data.cif import to_cif
from omni_nb.cliqueflowmer.method import training

SMALLER_COMMANDS = {
    "cliqueflowmer optimize": "--starts 10 --steps 2 --drafts 1 --flow-steps 4",
    "cliqueflowmer evaluate": "--steps 1 --jobs 1",
    "cliqueflowmer train": lambda words: "--steps 100" if "--head" in words else "--preset tiny --minutes 1",
    "cliqueflowmer discover": "--templates templates.csv --budget 1 --steps 2 --jobs 1",
}
SMALLER_CALLS = {
    "discover": {"templates": "templates.csv", "budget": 1, "jobs": 1},
    "optimize": {"starts": 10, "steps": 2, "drafts": 1, "flow_steps": 4},
    "evaluate": {"steps": 1, "jobs": 1},
}
LOCAL_DATA = {"mp20": "table.csv"}


def patch(monkeypatch):
    """Each training step counts as a second, on any machine."""
    monkeypatch.setattr(training, "time", SimpleNamespace(monotonic=count().__next__))


def write_files(rng):
    formulas = [metal + halogen for metal in ("Li", "Na", "K", "Rb", "Cs") for halogen in ("F", "Cl", "Br", "I")]
    salts = [bulk(name, "rocksalt", a=side) for name in formulas for side in (5.5, 6)]
    cifs = [to_cif(salt) for salt in salts]
    numbers = {"modulus": [salt.get_masses().mean() for salt in salts], "formation_energy_per_atom": -rng.random(40)}
    pd.DataFrame({"cif": cifs} | numbers).to_csv("table.csv", index=False)
    sites = [(0, 0, 0), (0.5, 0.5, 0.5), (0.5, 0.5, 0), (0.5, 0, 0.5), (0, 0.5, 0.5)]
    perovskite = Atoms("LiMnO3", scaled_positions=sites, cell=[3.8] * 3, pbc=True).repeat((2, 1, 1))
    perovskite.symbols[1] = "Sb"
    known = [
        perovskite,
        bulk("GaP", "zincblende", a=5.5),
        bulk("ZnSe", "zincblende", a=5.7),
        bulk("CdTe", "zincblende", a=6.6),
    ]
    energies = [-1.9, -0.5, -0.9, -0.7]
    pd.DataFrame({"cif": map(to_cif, known), "formation_energy_per_atom": energies}).to_csv("templates.csv")
    Path("my_cifs").mkdir()
    Path("my_cifs/salt.cif").write_text(cifs[0])
