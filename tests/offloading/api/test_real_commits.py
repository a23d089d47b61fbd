"""The join, on real conversations with the commits that followed them."""

import re

import pandas as pd
import pytest

from omni_nb.offloading import score
from omni_nb.offloading.data.writers import Snapshot, write_history


def sides(diff):
    """Files that have only the lines which the diff removes, and only those which it adds."""
    before, after = {}, {}
    for part in re.split(r"(?m)^--- (?=a/|/dev/null)", diff)[1:]:
        old, new, *lines = part.split("\n")
        path = (old if new.endswith("/dev/null") else new[4:])[2:]
        before[path] = "".join(f"{line[1:]}\n" for line in lines if line.startswith("-"))
        after[path] = "".join(f"{line[1:]}\n" for line in lines if line.startswith("+"))
    return before, after


@pytest.fixture(scope="module")
def pairs(real, tmp_path_factory):
    pairs = pd.read_csv(real / "own_work/pairs.csv", dtype={"checkpoint": str}, parse_dates=["time"])
    rows = []
    for pair in pairs.itertuples():
        before, after = sides((real / f"own_work/commits/{pair.checkpoint}.diff").read_text())
        folder = tmp_path_factory.mktemp("repo")
        write_history(folder, [Snapshot(1.7e9, before), Snapshot(pair.time.timestamp(), after)])
        scores = score(real / f"own_work/transcripts/{pair.checkpoint}.jsonl", repo=folder)
        rows.append(scores.commits.iloc[-1][["added", "traced"]].to_dict() | scores.table.iloc[0].to_dict())
    return pairs.join(pd.DataFrame(rows).rename(columns={"added": "added_ours", "traced": "traced_ours"}))


@pytest.mark.long
def test_the_traced_share_is_the_reference_s(pairs):
    gaps = (pairs["traced_ours"] / pairs["added_ours"] - pairs["traced"] / pairs["added"]).abs()
    assert (gaps <= 0.05).mean() >= 0.95 and (pairs["added_ours"] == pairs["added"]).mean() >= 0.95


@pytest.mark.long
def test_the_score_follows_the_traced_share(pairs):
    assert pairs["score"].corr(pairs["traced"] / pairs["added"], method="spearman") >= 0.6
    assert (pairs["low"] <= pairs["score"]).all() and (pairs["score"] <= pairs["high"]).all()
