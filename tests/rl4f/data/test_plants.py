"""The right answers on the real jet, and the shipped shots."""

import numpy as np
import pytest

from omni_nb.rl4f.api.fit import fit_chosen
from omni_nb.rl4f.data.jet import jet_log
from omni_nb.rl4f.data.tables import read_log
from omni_nb.rl4f.data.tokamak import RANGES, random_actuators, shipped_shots, simulated_shots
from omni_nb.rl4f.method.coordinates import Rows, coordinates_of
from omni_nb.rl4f.method.dynamics import fit_linear
from omni_nb.rl4f.method.horizons import forecast_errors
from omni_nb.rl4f.method.logs import held_out_rows

ANSWERS = {
    None: [[0.263, 1.742, 5.003], [0.486, 0.854, 1.050]],
    1: [[0.220, 1.229, 2.480], [0.423, 1.000, 0.960]],
    4: [[0.157, 0.738, 1.780], [0.351, 0.655, 0.628]],
    "2021": [[0.310, 1.883, 2.617], [0.465, 2.375, 2.224]],
}


@pytest.fixture(scope="module")
def jet(control):
    log, closed, earlier = (
        jet_log(name, control)[0] for name in ("open_loop_2022", "closed_loop_2022", "open_loop_2021")
    )
    place = np.arange(len(log))
    return log.only((place >= 120) & (place < 2100)), [log.only(place >= 2100), closed], earlier


def temperature_errors(model, log, coordinates):
    return [
        np.sqrt(np.mean(each[:, 0] ** 2)) for each in forecast_errors(model, log, coordinates, (1, 10, 40)).values()
    ]


@pytest.mark.parametrize("lags", ANSWERS)
def test_the_linear_models_errors(lags, jet):
    training, tests, earlier = jet
    coordinates = coordinates_of(training, {})
    model = (
        fit_linear(Rows(earlier, coordinates), 4)
        if lags == "2021"
        else lags and fit_linear(Rows(training, coordinates), lags)
    )
    assert np.allclose([temperature_errors(model, log, coordinates) for log in tests], ANSWERS[lags], atol=0.001)


def test_the_default_model_is_within_a_tenth_of_arx4(jet):
    training, tests, _ = jet
    fitted = fit_chosen(training, held_out_rows(training, 5), {}, 200, 0, None)
    for log, answers in zip(tests, ANSWERS[4], strict=True):
        assert temperature_errors(fitted.dynamics(), log, fitted.coordinates)[-1] < 1.1 * answers[-1]


def test_the_uncleaned_run_has_127_whole_rows(control):
    found = read_log(control / "jet_uncleaned_run.csv", ["Ts (degC),I (a.u.)", "P (W),q (slm)", ""])
    assert (found.log.ahead > 0).sum() == 127 and found.junk["row"].astype(int).tolist() == list(range(129, 242))
    assert found.log.values.min() > 1 and found.log.values.max() < 60


def test_the_shipped_shots():
    log, record = shipped_shots()
    assert (
        log.values.shape == (30_200, 68) and np.isfinite(log.values).all() and record["sha256"].startswith("8ae683b8")
    )
    low, high = np.array(list(RANGES.values())).T
    for actuators in (log.actuators.reshape(200, 151, 4), random_actuators(50, seed=0)):
        levels = (actuators - low) / (high - low)
        assert (
            levels.min() >= 0
            and levels.max() <= 1
            and np.abs(np.diff(levels, axis=1)).max() == pytest.approx(0.15, abs=0.003)
        )


def test_torax_makes_them_again():
    pytest.importorskip("torax")
    log, _ = shipped_shots()
    log = log.only(log.run >= 175)
    again = simulated_shots(log.actuators.reshape(25, 151, 4)[:, :-1])
    assert np.abs(again.states - log.states)[:, :48].max() < 0.001
