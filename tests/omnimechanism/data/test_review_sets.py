"""The three review queues, which are not distributed here."""

import io
from dataclasses import replace
from functools import partial
from hashlib import sha256

import numpy as np
import pandas as pd
import pytest
from code_blocks import blocks

from omni_nb import omnimechanism
from omni_nb.core.io.downloads import Variant
from omni_nb.omnimechanism import load_reviews
from omni_nb.omnimechanism.data.review_sets import REVIEW_SETS, load_review_set


def invented_texts(is_rude, rng):
    filler = [f"word{n}" for n in range(40)]
    return [" ".join([*rng.choice(filler, 6), "grr" if rude else "please"]) for rude in is_rude]


def invented_sources():
    """Files in the sources' layouts."""
    rng = np.random.default_rng(0)
    kind = np.arange(150) % 3
    tweets = pd.DataFrame(3 * np.eye(3, dtype=int)[kind], columns=["hate_speech", "offensive_language", "neither"])
    tweets = tweets.assign(**{"class": kind, "tweet": invented_texts(kind < 2, rng)})
    is_rude = np.arange(60) % 4 == 0
    messages = pd.DataFrame({"conv_id": np.arange(60) // 2, "user": invented_texts(is_rude, rng), "rude": is_rude})
    ratings = messages.merge(pd.DataFrame({"annotator_id": [f"Annotator{n}" for n in (1, 2, 3, 1)]}), "cross")
    rating = np.where(ratings.pop("rude") ^ (ratings.index % 4 == 3), -2, 1)  # a second rating, which differs
    ratings = ratings.assign(prev_agent="_", prev_user="_", agent="Hello", bot="E.L.I.Z.A.")
    ratings = ratings.assign(**{f"is_abuse.{level}": 1 * (rating == level) for level in (1, 0, -1, -2, -3)})
    files = {"labeled_data.csv": tweets.to_csv().encode(), "ConvAbuseEMNLPfull.csv": ratings.to_csv().encode()}
    label = np.arange(30) % 10
    arrays = [50 * np.eye(10, dtype=int)[label], 0.9 * np.eye(10)[label] + 0.01, label]
    for source, array in zip(REVIEW_SETS["cifar10h"].sources, arrays, strict=True):
        np.save(stored := io.BytesIO(), array)
        files[source.name] = stored.getvalue()
    return files


@pytest.mark.parametrize(
    ("name", "rows", "column", "label"),
    [
        ("cifar10h", 30, "p_cat", "cat"),
        ("hate_speech", 150, "nb_neither", "neither"),
        ("convabuse", 60, "p_foreign", 1),
    ],
)
def test_a_queue_is_built_from_its_downloads(server, monkeypatch, name, rows, column, label):
    files = invented_sources()
    server.files |= {f"/{each}": content for each, content in files.items()}
    names = [source.name for source in REVIEW_SETS[name].sources]
    served = [Variant(each, sha256(files[each]).hexdigest(), f"{server.url}/{each}") for each in names]
    monkeypatch.setitem(REVIEW_SETS, name, replace(REVIEW_SETS[name], sources=served))
    table = load_reviews(name)
    assert len(table) == rows and table["answer"].tolist() == table["label"].tolist()
    assert ((table[column] > 0.5) == (table["label"] == label)).mean() > 0.9 and "word1" not in table.to_csv()


def test_the_prepared_messages_give_the_known_counts(collaboration):
    table = load_review_set("convabuse", collaboration).table
    assert (len(table), table["case"].nunique()) == (9512, 3091)


@pytest.mark.long
def test_the_manuals_loop_runs_on_real_data(collaboration, root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(omnimechanism, "load_reviews", partial(load_reviews, data_dir=collaboration))
    (code,) = blocks("python", root / "nbs/guide/omnimechanism_queue.ipynb")
    assert len(code.strip().splitlines()) < 40
    exec(code, found := {})
    log = found["next_log"]
    assert 0.095 <= found["queue"].spent <= 0.1 and (log["decision"] != log["label"]).mean() < 0.045
    assert not found["queue"].warnings
    assert omnimechanism.monitor(found["model"], log).table["first_case"].fillna(0)[0] > 2000
