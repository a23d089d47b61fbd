"""The three studies, which are not distributed here."""

import gzip
from dataclasses import replace

import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.core.io.downloads import Variant
from omni_nb.core.io.records import other_data, sha256
from omni_nb.omnimechanism import fit
from omni_nb.omnimechanism.data.datasets import DATASETS, load_dataset


@pytest.mark.parametrize(
    ("name", "rows", "groups"), [("cards", 2 * 14_472, 120), ("quiz", 2 * 2802, 118), ("images", 7200, None)]
)
def test_the_download_and_the_trimmed_copy_give_the_same_log(
    collaboration, server, monkeypatch, tmp_path, name, rows, groups
):
    served = []
    for variant in DATASETS[name].public:
        content = server.files[f"/{variant.name}"] = gzip.decompress(
            (collaboration / "original_layout" / f"{variant.name}.gz").read_bytes()
        )
        (tmp_path / "copy").write_bytes(content)
        served.append(Variant(variant.name, sha256(tmp_path / "copy"), f"{server.url}/{variant.name}"))
    monkeypatch.setitem(DATASETS, name, replace(DATASETS[name], public=served))
    trimmed = load_dataset(name, collaboration)
    public = load_dataset(name)
    assert (
        len(trimmed) == rows and groups in (None, trimmed.table["group"].nunique()) and trimmed.inputs != public.inputs
    )
    ours, theirs = (
        sheet.table.drop(columns="person", errors="ignore").assign(group=pd.factorize(sheet.table["group"])[0])
        for sheet in (trimmed, public)
    )
    pd.testing.assert_frame_equal(ours, theirs, check_dtype=False)
    assert not other_data(trimmed.inputs, public.inputs)


def test_an_altered_copy_is_refused(tmp_path):
    (tmp_path / "cards.csv").write_text("level_name\n")
    with pytest.raises(InputError, match="SHA-256"):
        load_dataset("cards", tmp_path)


@pytest.mark.long
def test_asking_pays_on_the_images(collaboration):
    roles = {name: value for name, value in vars(DATASETS["images"].roles).items() if value}
    model = fit(load_dataset("images", collaboration).table, **roles, jobs=1, progress=False)
    assert model.answer[0].startswith("Asking is worth it") and not model.warnings


@pytest.mark.long
def test_the_six_presentations_do_not_overlap(collaboration):
    table = pd.read_csv(collaboration / "imagenet_explanations.csv").assign(classifier=lambda t: t["method"].str[:3])
    roles = {"label": "ai_correct", "method": "method", "response": "accept", "group": "image"}
    assert fit(table, context="ai_conf,classifier", base="logistic", auditors="", progress=False, **roles).withheld
