"""A study's verdicts follow from its claims and its experiments."""

import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.core.report.claims import Claim, Rule
from omni_nb.core.report.experiment import Experiment, Study
from omni_nb.core.report.report import Section
from omni_nb.core.report.report_json import fingerprint, read_json


def race(profile):
    study = Study("race", "A race", profile, seed=3)
    study.state(Claim(name, "It leads.", Rule("The lead", above=0), "Invented.") for name in ("hare", "fox"))
    return study


@pytest.mark.parametrize("profile, verdict", [("quick", "supported"), ("smoke", "not testable")])
def test_experiments_reach_the_report(profile, verdict, tmp_path, capsys):
    study = race(profile)
    for lead in (-5, 2):  # a cell that is run again replaces what it added
        times = Section("times", "Times", "", pd.DataFrame({"lead": [lead]}))
        experiment = Experiment([times], measured={"hare": (lead, lead - 1, lead + 1)}, inputs={"clock": {}})
        experiment.record("lead", {"hare": lead}, 0.5)
        assert study.add(experiment) is experiment
    assert verdict in study.verdicts(lambda claim: len(claim.id)).data
    study.conclude(["The hare won."])
    study.save(tmp_path / "out")

    results = read_json(tmp_path / "out/results.json")
    assert [claim["verdict"] for claim in results["claims"]] == [verdict, "not testable"]
    assert results["metrics"] == {"lead.hare": 2, "claim.hare": 2}
    assert results["tolerances"] == {"lead.hare": 0.5, "claim.hare": 4}
    assert (tmp_path / "out/tables/times.csv").read_text() == "lead\n2\n"
    manifest = read_json(tmp_path / "out/manifest.json")
    assert (manifest["command"], manifest["seed"], manifest["inputs"]) == ("reproduce race", 3, {"clock": {}})
    assert capsys.readouterr().out == f"Results {fingerprint(tmp_path / 'out')}\n"


def test_a_claim_must_be_stated_before_it_is_measured():
    with pytest.raises(InputError, match="Did you mean 'hare'"):
        race("quick").add(Experiment(measured={"hair": (1, 0, 2)}))
