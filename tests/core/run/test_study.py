"""A study's verdicts follow from its claims and its experiments."""

import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.core.report.claims import Claim, Rule
from omni_nb.core.report.experiment import Experiment
from omni_nb.core.report.page import Section
from omni_nb.core.report.report_json import fingerprint, read_json
from omni_nb.core.run.exports import unexported
from omni_nb.core.run.settings import load_settings, parameters_cell
from omni_nb.core.run.study import Study


def race(**parameters):
    namespace = {}
    exec(parameters_cell(load_settings().notebook("offloading")), namespace)
    study = Study("offloading", "A race", namespace | parameters, least={"trials": 100})
    study.state(Claim(name, "It leads.", Rule("The lead", above=0), "Invented.") for name in ("hare", "fox"))
    return study


@pytest.mark.parametrize(
    "parameters, verdict, opening",
    [
        ({"trials": 100}, "supported", "The hare won"),
        ({"trials": 99}, "not testable", "This run is too small for any verdict: that needs trials of 100"),
        ({"profile": "smoke"}, "not testable", "The smoke profile"),
    ],
)
def test_experiments_reach_the_report(parameters, verdict, opening, tmp_path, capsys):
    study = race(seed=3, out=str(tmp_path / "out"), **parameters)
    study.use({"clock": {}})
    for lead in (-5, 2):  # a cell that is run again replaces what it added
        times = Section("times", "Times", "", pd.DataFrame({"lead": [lead]}))
        experiment = Experiment([times], measured={"hare": (lead, lead - 1, lead + 1)})
        experiment.record("lead", {"hare": lead}, 0.5)
        assert study.add(experiment) is experiment
    assert verdict in study.verdicts(lambda claim: len(claim.id)).data
    study.conclude(["The hare won."])
    study.save()

    results = read_json(tmp_path / "out/results.json")
    assert [claim["verdict"] for claim in results["claims"]] == [verdict, "not testable"]
    assert results["metrics"] == {"lead.hare": 2, "claim.hare": 2}
    assert results["tolerances"] == {"lead.hare": 0.5, "claim.hare": 4}
    assert (tmp_path / "out/tables/times.csv").read_text() == "lead\n2\n"
    manifest = read_json(tmp_path / "out/manifest.json")
    assert (manifest["command"], manifest["seed"], manifest["inputs"]) == ("reproduce offloading", 3, {"clock": {}})
    assert parameters.items() <= manifest["parameters"].items() and manifest["answer"][0].startswith(opening)
    assert capsys.readouterr().out == f"Results {fingerprint(tmp_path / 'out')}\n"


def test_a_claim_must_be_stated_before_it_is_measured():
    with pytest.raises(InputError, match="Did you mean 'hare'"):
        race().add(Experiment(measured={"hair": (1, 0, 2)}))


def test_a_folder_that_cannot_be_used_is_refused_at_the_start(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(InputError, match="no earlier report"):
        race(out=str(tmp_path))


def test_verify_s_check_of_the_data_comes_before_any_experiment(tmp_path, monkeypatch):
    stored = race(out=str(tmp_path / "out"))
    stored.use({"times": {"variant": "times.csv", "sha256": "1", "loaded": "a"}})
    stored.save()
    monkeypatch.setenv("OMNI_NB_VERIFYING", str(tmp_path / "out"))
    race().use({"times": {"variant": "times.csv.gz", "sha256": "2", "loaded": "a"}})
    for inputs in ({"times": {"variant": "cut.csv", "sha256": "3", "loaded": "b"}}, {}):
        with pytest.raises(InputError, match="used times.csv.*cannot be compared"):
            race().use(inputs)


@pytest.mark.parametrize(
    "old, new, is_stale",
    [
        ("would agree for", "would then agree for", False),
        ("spawn_seeds(0, 3)", "spawn_seeds(0, 4)", False),
        ("spawn(count)", "spawn(count + 1)", True),
        ("#| exports", "", True),
        ("default_exp core.seeds", "default_exp core.other", True),
    ],
    ids=["prose", "example", "code", "no longer exported", "new module"],
)
def test_only_a_change_to_exported_code_needs_an_export(old, new, is_stale, root, tmp_path):
    text = (root / "nbs/core/02_seeds.ipynb").read_text(encoding="utf-8")
    assert old in text
    (tmp_path / "02_seeds.ipynb").write_text(text.replace(old, new), encoding="utf-8", newline="\r\n")
    assert bool(list(unexported(tmp_path))) == is_stale


def test_no_committed_chapter_is_taken_for_unexported(root):
    assert not list(unexported(root / "nbs"))
