import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.ogbench.data import datasets


@pytest.mark.parametrize(
    "name, genes, classes",
    [
        ("gse3143", 8659, [110, 48]),
        ("gse1992", 15528, [72, 50]),
        ("gse4335", 12793, [82, 31]),
        ("chop", 3833, [126, 225]),
        ("DBCD", 4919, [48, 232]),
        ("DLBCL", 7399, [112, 115]),
    ],
)
def test_survset_cohorts(name, genes, classes):
    cohort = datasets.load_survset(name)
    assert cohort.features.shape == (sum(classes), genes)
    assert np.unique(cohort.labels, return_counts=True)[1].tolist() == classes


def test_an_altered_pickle_is_never_opened(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "opened").touch, ()

    (tmp_path / "p").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(InputError, match="not opened"):
        datasets.checked_pickle(tmp_path / "p", datasets.SURVSET["gse3143"].sha256)
    assert not (tmp_path / "opened").exists()


def test_the_hub_loader_downloads_the_pinned_revision(server, monkeypatch):
    parts = {
        "data": pd.DataFrame({"7": [1, np.nan], "8": [3.0, 4], "target": [0, 1]}),
        "targets": pd.DataFrame({"target": [0, 1]}),
        "map": pd.DataFrame({"node_id": ["7", "8"], "string_id": ["A|B", None]}),
    }
    server.files = {
        f"/datasets/lab/set/resolve/{'a' * 40}/k_{name}.parquet": part.to_parquet() for name, part in parts.items()
    }
    monkeypatch.setattr(
        datasets, "hf_hub_download", partial(datasets.hf_hub_download, endpoint=server.url, token=False)
    )
    cohort = datasets.load_hub_cohort("k", "lab/set", "a" * 40)
    assert list(cohort.features) == ["7", "8"] and cohort.labels.tolist() == [0, 1] and cohort.identifiers["7"] == "A|B"
    with pytest.raises(InputError, match="other_data.parquet.*--data-dir"):
        datasets.load_hub_cohort("other", "lab/set", "a" * 40)
