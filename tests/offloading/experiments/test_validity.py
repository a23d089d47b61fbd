"""The checks on simulated transcripts."""

from omni_nb.offloading.experiments.validity import invariance_table


def test_invariance():
    *same, control = invariance_table(6, seed=1)["largest_change"]
    assert max(same) == 0 < control
