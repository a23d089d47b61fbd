"""The readers of the published R files, on invented tables in their layout."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import rdata

from omni_nb import InputError
from omni_nb.ogbench.data import public_cohorts


@pytest.fixture
def publish(tmp_path, monkeypatch):
    files = {}
    monkeypatch.setattr(rdata, "read_rda", lambda path: files[path.name])

    def write(key, **objects):
        variant = public_cohorts.COHORT_FILES[key]
        files[variant.name] = objects
        (tmp_path / variant.name).touch()
        monkeypatch.setitem(public_cohorts.COHORT_FILES, key, replace(variant, sha256=None))

    return write


def test_a_patient_censored_before_three_years_has_survival_and_no_class(publish, tmp_path):
    table = pd.DataFrame(
        {"sampleID": list("abcd"), "OS_time": [10.0, 10, 50, 50], "OS_event": [1, 0, 1, 0], "JUN": 1 / 3}
    )
    publish("colon", colonSurv_df=table)
    classes = public_cohorts.load_public_cohort("colon_gse17538", tmp_path)
    assert dict(zip(classes.features.index, classes.labels, strict=True)) == {"a": "yes", "c": "no", "d": "no"}
    survival = public_cohorts.load_public_cohort("colon_gse17538", tmp_path, "survival")
    assert survival.labels["event"].tolist() == [True, False, True, False]
    assert survival.features.to_dict("list") == {"JUN": [0.3333] * 4}


def test_the_bladder_cohorts_responses_are_joined_by_id(publish, tmp_path):
    publish("bladder", imvigor210_eset=pd.DataFrame(np.eye(2, 3), ["CD8A", "TGFB1"], ["x", "y", "z"]))
    publish("bladder_clinical", imvigor210_pdata=pd.DataFrame({"ID": list("zyx"), "BOR_binary": ["NR", "NA", "R"]}))
    cohort = public_cohorts.load_public_cohort("imvigor210_bladder", tmp_path)
    assert cohort.labels.tolist() == ["R", "NR"] and cohort.features["CD8A"].to_dict() == {"x": 1, "z": 0}


def test_a_file_with_another_hash_is_never_opened(tmp_path):
    (tmp_path / "brain.rda").write_bytes(b"not the published file")
    with pytest.raises(InputError, match="not the expected file"):
        public_cohorts.load_public_cohort("gliomas", tmp_path)
