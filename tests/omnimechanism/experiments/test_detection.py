"""The audits and the intervals, at sizes that take seconds. `omni-nb bench` has the full ones."""

from omni_nb.omnimechanism.experiments.detection import coverage, detection


def test_the_kernel_finds_what_bins_cannot_and_rarely_cries_wolf():
    found = detection(32, 16_000, 0.1, 5, 0).set_index("auditor")["found"]
    assert found["Kernel"] >= 0.8 and found["Bins"] <= 0.2
    assert detection(16, 1000, 0, 100, 0)["found"].max() <= 0.1


def test_intervals_cover():
    assert coverage(400, 500, 0)["covered"].between(0.91, 0.98).all()
