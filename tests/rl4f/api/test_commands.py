"""`fit`, `validate` and `rank`, as users call them."""

import itertools
import json
import sys

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import check_env

from omni_nb import rl4f
from omni_nb.core.errors import InputError
from omni_nb.rl4f.api.model import stored_model
from omni_nb.rl4f.data.storage import policy_files
from omni_nb.rl4f.data.tank import Tank, tank_log
from omni_nb.rl4f.method.learners import Sizes
from omni_nb.rl4f.method.standings import judged_flights
from omni_nb.rl4f.method.task import episodes_of, task_for
from omni_nb.rl4f.method.tuning import SETTINGS, School, train_one

QUICK = {"seeds": 1, "tries": 1, "updates": 20, "jobs": 1}


def test_the_three_commands(cli, tmp_path):
    cli("example", "rl4f", "demo")
    cli(
        *(
            "rl4f fit demo/tank.csv --run run --time time --states level,temp* --actuators valve,heater "
            "--disturbances inlet --limits heater=0:8 --updates 5 --out plant"
        ).split()
    )
    assert cli(*"rl4f validate plant demo/later.csv --out checked".split()).stdout.startswith(
        "The linear model can be trusted for 80"
    )
    horizons = pd.read_csv(tmp_path / "checked/tables/horizons.csv")
    assert {"model", "state", "steps", "rmse", "coverage"} <= set(horizons) and {1, 10, 40} <= set(horizons["steps"])
    assert horizons["model"].nunique() == 3 and horizons["coverage"].mean() > 0.85
    assert pd.read_csv(tmp_path / "checked/tables/junk.csv")["row"].tolist() == [102, 402]
    cli(*"rl4f rank plant --track level --methods TD3+BC --seeds 2 --tries 2 --updates 9 --jobs 1 --out ranked".split())
    assert set(pd.read_csv(tmp_path / "ranked/tables/standings.csv")["method"]) == {"replay", "pi", "td3_bc"}
    policy = rl4f.Policy.load(tmp_path / "ranked")
    policy.reset([0.5, 10])
    assert policy.act([0.6, 30, 15], [0.8])[1] <= 8
    assert "no whole model" in cli(*"rl4f validate ranked demo/later.csv --out x".split(), code=2).stderr


def test_the_environment(model):
    env = model.env(track="level")
    check_env(env, skip_render_check=True)

    def episode(seed):
        return [env.reset(seed=seed)[0], *(env.step(np.array([0.2, -1]))[:4] for _ in range(150))]

    _, *steps = episode(1)
    observations, rewards, terminated, truncated = map(np.array, zip(*steps, strict=True))
    assert not terminated.any() and np.flatnonzero(truncated).tolist() == [149] and (rewards < 0).all()
    assert np.flatnonzero(np.diff(observations[:, -1])).tolist() == [73]  # the 76th action aims at the second target
    assert np.array_equal(episode(1)[-1][0], observations[-1]) and not np.array_equal(
        episode(2)[-1][0], observations[-1]
    )
    with pytest.raises(gym.error.ResetNeeded):
        env.step(np.zeros(2))


def test_a_batch_maps_actions_to_the_limits_and_starts_again(first_order):
    envs = rl4f.fit(first_order(), states="x", actuators="u", limits={"u": (-0.5, 2)}, updates=0).env(
        batch=3, noise=False
    )
    envs.reset(seed=0)
    for _ in range(150):
        observations, _, _, truncated, _ = envs.step(np.array([[-1], [1], [7]]))
    assert observations[:, 0] == pytest.approx([-0.5, 2, 2], abs=1e-3) and truncated.all()
    assert envs.step(np.zeros((3, 1)))[0][:, 0] == pytest.approx(0)


def test_a_saved_model_is_the_same_model(model, tmp_path):
    model.save(tmp_path / "plant")
    loaded = rl4f.Model.load(tmp_path / "plant")
    assert (
        loaded.answer == model.answer
        and loaded.horizons.equals(model.horizons)
        and loaded.responses.equals(model.responses)
    )
    loaded.save(tmp_path / "copy")
    about = json.loads((tmp_path / "copy/model.json").read_text())
    (tmp_path / "copy/model.json").write_text(json.dumps(about | {"format": 2}))
    with pytest.raises(InputError, match="Upgrade"):
        rl4f.Model.load(tmp_path / "copy")
    (tmp_path / "plant/model.safetensors").write_bytes(b"cut")
    with pytest.raises(InputError, match="not the expected file"):
        rl4f.Model.load(tmp_path / "plant")


def test_format_1_opens_whole(root):
    folder = root / "tests/formats/rl4f-1"
    expected = json.loads((folder / "expected.json").read_text())
    model = rl4f.Model.load(folder)
    assert model.horizons["rmse"].tolist() == pytest.approx(expected["rmse"], rel=1e-3) and len(model.junk) == 1
    for method in ("pi", "mppi", "cloning"):
        policy = rl4f.Policy.load(folder / method)
        policy.reset([0.5, 5])
        assert policy.act([0.6, 30, 15], [0.65]).tolist() == pytest.approx(expected[method], abs=1e-3)


@pytest.mark.parametrize("method", ["pi", "mppi", "mopo"])
def test_a_policy_loads_as_it_was_trained_and_ignores_units(method, tank, roles, tmp_path):
    def actions(table, scale, shift):
        stored = stored_model(rl4f.fit(table, **roles, updates=0))
        log = stored.reading.log
        task = task_for(log, stored.fitted.coordinates, (("level",), ("temperature",)))
        trained = train_one(
            School(stored.fitted, log, task, episodes_of(log, 2), Sizes(5)), method, SETTINGS[method][0], 0
        )
        for name, content in policy_files(method, trained.controller).items():
            (tmp_path / name).write_bytes(content)
        found = []
        for policy in (rl4f.Policy(method, trained.controller), rl4f.Policy.load(tmp_path)):
            policy.reset([0.5, 5 * scale])
            found.append([policy.act([0.6, 30 + shift, 15], [0.62, 31 + shift]) / [1, scale] for _ in range(3)])
        assert np.array_equal(*found)
        return found[0]

    other = tank.assign(heater=1000 * tank["heater"], temperature=tank["temperature"] + 273.15)
    assert np.allclose(actions(tank, 1, 0), actions(other, 1000, 273.15), atol=0.01)


def test_validate_leaves_out_what_the_model_has_seen(model, tank):
    later = tank_log(3, seed=1).assign(run=lambda table: table["run"] + 100)
    mixed = rl4f.validate(model, pd.concat([tank, later]))
    assert mixed.horizons.equals(rl4f.validate(model, later).horizons) and "1,510 rows" in mixed.warnings[0]
    assert rl4f.validate(model, tank).horizons.equals(model.horizons)
    with pytest.raises(InputError, match="step is 10"):
        rl4f.validate(model, later.iloc[::2])


def test_a_changed_plant_is_not_trusted(first_order):
    model = rl4f.fit(first_order(), states="x", actuators="u", updates=0)
    result = rl4f.validate(model, first_order(seed=1).eval("u = -u"))
    assert result.trusted_steps == 0 and "cannot be trusted" in result.answer[0] and "too narrow" in result.warnings[0]


def test_the_audit(first_order):
    table = first_order().assign(stuck=3.0, twin=lambda table: 2 * table["u"] + 1)
    model = rl4f.fit(table, states="x", actuators="u,stuck,twin", updates=0)
    assert "'stuck'" in model.warnings[0] and "'u', 'twin'" in model.warnings[-1]
    with pytest.raises(InputError, match="no ranking.*'u', 'twin'"):
        rl4f.rank(model, track="x", **QUICK)


@pytest.mark.parametrize("dead_time", [0, 6, 30])
def test_the_delay(dead_time, first_order):
    table = first_order(runs=1, rows=3000)
    late = table.assign(x=table["x"].shift(dead_time, fill_value=0))
    model = rl4f.fit(late, states="x", actuators="u", updates=0)
    assert model.actuators["delay"].item() == dead_time + 1 and "can be trusted for 150" in model.answer[0]


def under_feedback(dither):
    """More u raises x, but a controller makes it look otherwise."""
    rng = np.random.default_rng(1)
    x = drift = 0
    rows = []
    for _ in range(6000):
        rows.append((x, -1.5 * x + rng.normal(0, dither)))
        drift = 0.97 * drift + rng.normal(0, 0.02)
        x = 0.8 * x + 0.1 * rows[-1][1] + drift
    return rl4f.fit(pd.DataFrame(rows, columns=["x", "u"]), states="x", actuators="u", updates=0)


def test_feedback_gives_the_right_sign_or_no_ranking():
    model = under_feedback(dither=0.1)
    assert (
        model.responses.query("model == 'linear' and steps == 10")["change"].item() > 0
        and "can be trusted for" not in model.answer[0]
    )
    with pytest.raises(InputError, match="no ranking"):
        rl4f.rank(under_feedback(dither=0.005), track="x", **QUICK)


def test_no_environment_where_an_actuators_effect_is_unknown(first_order):
    with pytest.raises(InputError, match="no environment.*'u', 'twin'"):
        rl4f.fit(first_order().eval("twin = 2 * u"), states="x", actuators="u,twin", updates=0).env()
    with pytest.raises(InputError, match="no environment"):
        under_feedback(dither=0.005).env()


def test_a_switch_gets_no_continuous_controller_unless_its_limits_are_given(first_order):
    table = first_order().eval("u = (u > 0) * 1")
    table["x"] = table.groupby("run")["u"].shift(fill_value=0).ewm(alpha=0.1).mean()
    with pytest.raises(InputError, match="no ranking.*on or off"):
        rl4f.rank(rl4f.fit(table, states="x", actuators="u", updates=0), track="x", **QUICK)
    assert rl4f.fit(table, states="x", actuators="u", limits={"u": (0, 1)}, updates=0).env().reset(seed=0)[0].shape == (
        2,
    )


def test_the_jet_under_control_is_warmed_by_its_power(control):
    model = rl4f.fit(
        control / "jet_closed_loop_2022.csv", states="temperature,intensity", actuators="power,flow", updates=300
    )
    changes = model.responses.set_index(["model", "state", "steps", "actuator"])["change"].sort_index()
    assert np.sign(changes[model.chosen, "temperature", 40]).to_dict() == {"power": 1, "flow": -1}


def test_limits_and_held_out_rows_follow_the_moves():
    u = np.repeat([0.4, 0.6, 0.4, 0.2, 0.4], [100, 150, 150, 150, 250])
    x = np.array(list(itertools.accumulate(u[:-1], lambda x, u: 0.9 * x + 0.1 * u, initial=0.4)))
    model = rl4f.fit(pd.DataFrame({"x": x, "u": u}), states="x", actuators="u", updates=0)
    assert "can be trusted" in model.answer[0] and model.actuators[["low", "high"]].to_numpy().tolist() == [[0.2, 0.6]]
    assert "No column of time" in model.warnings[0] and "three levels" in model.warnings[1]


def test_a_controller_that_trips_the_plant_does_not_win(model):
    class Tripping(Tank):
        def step(self, action):
            seen, reward, _, truncated, about = super().step(action)
            return seen, reward, bool(action[0] > 0.9 and action[1] == 1), truncated, about

    result = rl4f.rank(
        model, track="level", judge=Tripping, methods={"reckless": lambda seen, _: np.ones((len(seen), 2))}, **QUICK
    )
    last = result.standings.iloc[-1]
    assert (last["method"], last["terminated"]) == ("reckless", 1) and any(
        "100% of reckless's" in each for each in result.warnings
    )


@pytest.mark.parametrize("walk, message", [(np.cumsum, "better than no change"), (np.array, "no sure effect")])
def test_no_ranking_for_a_state_that_the_actuators_do_not_move(walk, message, first_order):
    table = first_order(rows=500).assign(noise=walk(np.random.default_rng(0).normal(size=5000)))
    model = rl4f.fit(table, states="x,noise", actuators="u", updates=0)
    with pytest.raises(InputError, match=f"no ranking.*{message}"):
        rl4f.rank(model, track="noise", **QUICK)


def test_a_users_controller_and_judge(model):
    class Idle:
        def reset(self, actuators):
            self.held = actuators

        def act(self, readings, target):
            return self.held

    def bang(readings, target):
        return np.where(readings[:, :2] < target, 99, -99)

    result = rl4f.rank(model, track="level,temperature", methods=[Idle, bang], judge=Tank(), **QUICK)
    table = result.standings.set_index("method")
    assert (
        list(table.index[:2]) == ["pi", "bang"]
        and table.at["Idle", "travel"] == 0
        and table.at["bang", "at_limits"] == 1
    )
    assert result.pairs.query("a == 'pi' and b == 'replay'")["p_adjusted"].item() < 0.05


def in_kelvin():
    return gym.wrappers.TransformObservation(Tank(), lambda seen: seen + [0, 273, 273], None)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"judge": lambda: gym.wrappers.RescaleAction(Tank(), -np.ones(2), np.ones(2))}, "log's units"),
        ({"judge": in_kelvin}, "starts 'temperature'"),
        ({"judge": lambda: gym.wrappers.TimeLimit(Tank(), 5)}, "cut an episode short"),
        ({"judge": "Pendulum-v1"}, "action space"),
        ({"judge": "Nothing-v1"}, "The judge raised"),
        ({"judge": Tank, "methods": [lambda readings, target: readings]}, "episodes by actuators"),
        ({"judge": Tank, "methods": [lambda readings, target: 1 / 0]}, "ZeroDivisionError"),
        ({"methods": "ppo"}, "ppo"),
        ({"track": "valve"}, "valve"),
        ({"tries": 4}, "1 to 3"),
    ],
)
def test_rank_refuses(options, message, model):
    with pytest.raises(InputError, match=message):
        rl4f.rank(model, **QUICK | {"track": "level"} | options)


def test_the_learned_judge_shares_no_run_with_the_controllers(model, monkeypatch):
    met = []

    def judged(entrants, judge, episodes, school, seeds):
        met.append(
            (
                set(episodes.log.run),
                set(school.log.run) | set(school.tuning.log.run),
                judge.model is school.fitted.dynamics(),
            )
        )
        return judged_flights(entrants, judge, episodes, school, seeds)

    monkeypatch.setattr(sys.modules["omni_nb.rl4f.api.rank"], "judged_flights", judged)
    rl4f.rank(model, track="level", methods="pi", **QUICK)
    assert met[-1] == ({1, 3, 5, 7, 9}, {0, 2, 4, 6, 8}, False)


def test_an_action_that_shows_in_its_own_row(first_order, tmp_path):
    fitted, later = (
        table.assign(u=table.groupby("run")["u"].shift()).dropna() for table in (first_order(), first_order(seed=1))
    )
    columns = {"states": "x", "actuators": "u", "updates": 0}
    with pytest.raises(InputError, match="very row in which 'u' moves.*--action-shows same"):
        rl4f.fit(fitted, **columns)
    rl4f.fit(fitted, **columns, action_shows="same").save(tmp_path / "plant")
    assert rl4f.validate(tmp_path / "plant", later).horizons.query("model == 'linear'")["rmse"].max() < 1e-4
    assert "try --action-shows same" in repr(rl4f.fit(fitted, **columns, action_shows="next"))


def test_limits_in_another_unit_are_doubted(first_order):
    assert "under a fifth" in repr(rl4f.fit(first_order(), states="x", actuators="u", limits=["u=0:100"], updates=0))


def test_mppi_plans_beyond_a_delay(first_order):
    table = first_order(runs=1, rows=4000)
    delayed = table.assign(x=table["x"].shift(12)).dropna()
    model = rl4f.fit(delayed, states="x", actuators="u", updates=0)
    errors = rl4f.rank(model, track="x", methods="mppi", **QUICK).standings.set_index("method")["error"]
    assert errors["mppi"] < errors["pi"] < errors["replay"]


def test_a_model_that_only_forecasts_the_mean_is_no_environment(first_order):
    noise = first_order().assign(x=np.random.default_rng(1).normal(size=1000))
    model = rl4f.fit(noise, states="x", actuators="u", updates=0)
    assert model.chosen == "linear"
    with pytest.raises(InputError, match="no better for knowing the actuators"):
        model.env()
