import numpy as np
import pytest

from omni_nb.ogbench.experiments import leaderboard

# Test macro-F1 in thousandths on motrpac, parkinsons, addneuromed and brca: the best cell, then the mean of all.
THEIR_TABLE = {
    "elastic_net": [454, 772, 487, 837, 477, 730, 498, 813],
    "svm": [477, 724, 507, 811, 439, 682, 452, 662],
    "mlp": [495, 747, 511, 840, 502, 713, 491, 772],
    "gcn": [538, 654, 514, 778, 519, 615, 420, 604],
    "sage": [576, 750, 502, 778, 514, 637, 434, 642],
    "gin": [548, 748, 419, 780, 518, 605, 393, 540],
    "chebnet": [566, 710, 493, 808, 514, 632, 439, 649],
    "gatv2": [514, 646, 452, 785, 520, 617, 430, 624],
    "mla_gnn": [507, 559, 458, 837, 519, 642, 438, 597],
    "sagn": [528, 722, 501, 800, 530, 636, 459, 622],
    "gps": [475, 653, 506, 824, 512, 641, 454, 664],
}


def test_the_authors_leaderboard(omics):
    cells, _ = leaderboard.load_leaderboard(omics)
    table = leaderboard.winners(cells).pivot(index="model", columns="cohort", values=["test", "mean_test"])
    table = table.reindex(columns=["motrpac", "parkinsons", "addneuromed", "brca"], level=1).loc[list(THEIR_TABLE)]
    np.testing.assert_allclose(1000 * table.to_numpy(float), list(THEIR_TABLE.values()), atol=0.501)
    pairs = leaderboard.matched_pairs(cells)
    assert len(pairs) == 1024 and round(pairs["wins"].mean(), 2) == 0.33
    assert leaderboard.headline_values(cells) == pytest.approx(leaderboard.PUBLISHED, abs=5e-5)
