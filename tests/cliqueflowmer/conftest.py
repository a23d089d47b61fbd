from pathlib import Path

import pandas as pd
import pytest
from ase.build import bulk

from omni_nb.cliqueflowmer import train
from omni_nb.cliqueflowmer.data.checkpoint_files import load_checkpoint
from omni_nb.cliqueflowmer.data.cif import to_cif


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
def salts():
    """Simulated: twenty alkali halides in three structures, with the mean atomic mass as the target."""
    formulas = [metal + halogen for metal in ("Li", "Na", "K", "Rb", "Cs") for halogen in ("F", "Cl", "Br", "I")]
    kinds = {"rocksalt": 6.0, "cesiumchloride": 3.7, "wurtzite": 4.5}
    crystals = [bulk(name, kind, a=side) for name in formulas for kind, side in kinds.items()]
    return pd.DataFrame({"cif": map(to_cif, crystals), "mass": [each.get_masses().mean() for each in crystals]})


@pytest.fixture(scope="session")
def heavy(salts):
    return train(salts, "mass", maximise=True, preset="tiny", settings={"steps": 300}, resume=False, progress=False)
