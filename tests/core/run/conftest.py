"""Fixtures for runs that are kept, killed and spread over processes."""

import importlib
import os
import sys

import numpy as np
import pandas as pd
import pytest

from omni_nb.core.run import code


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("OMNI_NB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "state"


@pytest.fixture
def entries(cache):
    """Lists the finished work."""
    return lambda: [path for path in cache.glob("*") if not path.suffix]


@pytest.fixture(scope="session")
def uninterrupted(tmp_path_factory):
    """A command of 16 fits on a simulated cohort, and the predictions that it gives when nothing disturbs it."""
    from omni_nb.ogbench import compare

    folder = tmp_path_factory.mktemp("whole")
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 400))).add_prefix("gene")
    table.assign(label=np.where(table["gene0"] > 0, "a", "b")).to_csv(folder / "cohort.csv", index=False)
    compare(folder / "cohort.csv", "label", models="elastic_net,mlp", folds=4, epochs=20, jobs=1).save(folder / "out")
    options = "--label label --models elastic_net,mlp --folds 4 --repeats 2 --epochs 20 --out out".split()
    return ["ogbench", folder / "cohort.csv", *options], (folder / "out/tables/predictions.csv").read_bytes()


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """A user's module, and a function that changes its constant and imports it again."""

    def write(sign):
        source = (
            f"import functools\nSIGN = {sign}\ndef plain(x): return SIGN * x\n@functools.cache\ndef cached(x): pass"
        )
        (tmp_path / "lab_model.py").write_text(source)
        sys.modules.pop("lab_model", None)
        importlib.invalidate_caches()
        return importlib.import_module("lab_model")

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), *sys.path]))
    monkeypatch.setattr(code, "_LOADED", {})
    yield write
    sys.modules.pop("lab_model", None)
