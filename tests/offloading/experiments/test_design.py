"""Error rates and power, by simulation."""

import pytest

from omni_nb.offloading.experiments.design import detection_rates, repeated_false_alarms
from omni_nb.offloading.method.inference import people_needed, power_of


@pytest.mark.long
def test_false_alarms_and_coverage_are_near_5_percent():
    assert detection_rates(0, 0.6, 500, seed=1)["rate"].between(0.025, 0.08).all()
    mixed, naive = repeated_false_alarms(80, seed=1, people=10, tasks=4)["rate"]
    assert mixed <= 0.1 < naive


def test_power_agrees_with_simulation():
    rates = detection_rates(0.43, 0.55, 300, seed=1).set_index("test")["rate"]
    assert rates["Welch"] == pytest.approx(power_of(0.43 / 0.55, 20, 20), abs=0.07) and rates["Interval misses"] < 0.09
    assert (round(power_of(0.78, 20, 20), 2), people_needed(0.78), power_of(25, 20, 20)) == (0.67, 27, 1)
