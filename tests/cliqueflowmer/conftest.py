from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
import torch
from ase.build import bulk

from omni_nb.cliqueflowmer import train
from omni_nb.cliqueflowmer.data.checkpoint_files import load_checkpoint
from omni_nb.cliqueflowmer.data.cif import to_cif
from omni_nb.cliqueflowmer.data.prototypes import prototypes
from omni_nb.cliqueflowmer.method.network import Network
from omni_nb.cliqueflowmer.method.presets import PRESETS

NARROW = {"width": 32, "flow_width": 32, "embedding": 16, "blocks": 2, "flow_blocks": 1, "max_atoms": 8}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("OMNI_NB_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def cases():
    """Invented files, in the shapes that people have reported."""
    return Path(__file__).parent / "cases"


@pytest.fixture(scope="session")
def shipped():
    return load_checkpoint()


@pytest.fixture(scope="session")
def library(shipped):
    return prototypes(shipped)[:40]


@pytest.fixture
def untrained():
    """Make a narrow network of a preset, which knows four elements."""

    def make(preset, **changes):
        torch.manual_seed(0)
        network = Network(replace(PRESETS[preset][0], **NARROW | changes)).eval()
        network.known[[3, 8, 9, 30]] = True
        return network

    return make


@pytest.fixture(scope="session")
def salts():
    """Simulated: twenty alkali halides in three structures, with the mean atomic mass as the target."""
    formulas = [metal + halogen for metal in ("Li", "Na", "K", "Rb", "Cs") for halogen in ("F", "Cl", "Br", "I")]
    kinds = {"rocksalt": 6.0, "cesiumchloride": 3.7, "wurtzite": 4.5}
    crystals = [bulk(name, kind, a=side) for name in formulas for kind, side in kinds.items()]
    return pd.DataFrame({"cif": map(to_cif, crystals), "mass": [each.get_masses().mean() for each in crystals]})


@pytest.fixture(scope="session")
def heavy(salts):
    return train(salts, "mass", maximise=True, preset="tiny", settings={"steps": 300}, resume=False, progress=False)


@pytest.fixture(scope="session")
def mass_head():
    """Simulated: a head for the mean atomic mass of salts and chalcogenides."""
    metals = ("Li", "Na", "K", "Rb", "Mg", "Ca", "Sr", "Zn", "Cd")
    crystals = [
        bulk(metal + anion, "zincblende", a=6) for metal in metals for anion in ("Cl", "Br", "I", "S", "Se", "Te")
    ]
    table = pd.DataFrame({"cif": map(to_cif, crystals), "mass": [each.get_masses().mean() for each in crystals]})
    return train(table, "mass", head=True, settings={"steps": 200}, progress=False)
