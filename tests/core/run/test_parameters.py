"""A study applies its profile, and checks and records its parameters, whatever runs it."""

import json

import papermill
import pytest
from papermill.translators import translate_parameters

from omni_nb import InputError
from omni_nb.core.run.parameters import apply_parameters
from omni_nb.core.run.settings import declared_types, load_settings, parameters_cell
from omni_nb.core.run.study import Study

SETTINGS = load_settings()
PAPERS = SETTINGS.names("papers")


def after(paper, *cells, **injected):
    """A notebook's variables once its parameters have run, then papermill's cell, and then these."""
    history = [parameters_cell(SETTINGS.notebook(paper))]
    if injected:
        history.append(translate_parameters("python3", "python", injected))
    namespace = {"In": [*history, *cells]}
    exec("\n".join(namespace["In"]), namespace)
    return namespace


def applied(paper, *cells, **injected):
    return apply_parameters(paper, SETTINGS, after(paper, *cells, **injected))


@pytest.mark.parametrize("profile", SETTINGS.names("profiles"))
@pytest.mark.parametrize("paper", PAPERS)
def test_naming_a_profile_gives_what_the_command_would_pass(paper, profile):
    by_command = SETTINGS.parameters(paper, profile, {})
    assert applied(paper, profile=profile) == applied(paper, **by_command) == applied(paper) | by_command


def test_what_is_set_after_the_defaults_wins_over_the_profile_even_if_it_equals_them():
    for values in (
        applied("offloading", profile="public", trials=400),
        applied("offloading", "profile = 'public'", "trials = 400"),
    ):
        assert (values["use_public"], values["sessions"], values["trials"]) == (True, 40, 400)


@pytest.mark.parametrize(
    "name, given, value",
    [
        ("latex", "false", False),
        ("latex", "TRUE", True),
        ("latex", 0, False),
        ("sizes", "200,400", [200, 400]),
        ("sizes", "[200, 400]", [200, 400]),
        ("sizes", [200, 400], [200, 400]),
        ("sizes", 200, [200]),
        ("studies", "", []),
        ("studies", "['quiz', 'cards']", ["quiz", "cards"]),
        ("out", 2026, "2026"),
    ],
)
def test_values_get_their_declared_types(name, given, value):
    namespace = after("omnimechanism", **{name: given})
    apply_parameters("omnimechanism", SETTINGS, namespace)
    assert repr(namespace[name]) == repr(value)


@pytest.mark.parametrize(
    "injected, message",
    [
        ({"sead": 7}, "Unknown parameter 'sead'.*Did you mean 'seed'"),
        ({"profile": "pubic"}, "Did you mean 'public'"),
        ({"latex": "maybe"}, "true or false"),
        ({"starts": 2.5}, "whole number"),
        ({"starts": True}, "whole number"),
        ({"decay": float("nan")}, "a number"),
        ({"out": None}, "text"),
        ({"seed": -1}, "0 or more"),
    ],
)
def test_bad_parameters_are_refused(injected, message):
    with pytest.raises(InputError, match=message):
        applied("cliqueflowmer", **injected)


def test_papermill_s_own_paths_and_a_reader_s_own_variables_are_no_parameters():
    assert applied("offloading", "mine = 1", PAPERMILL_INPUT_PATH="a.ipynb") == applied("offloading")


@pytest.mark.parametrize("paper", PAPERS)
def test_papermill_s_help_has_every_parameter_with_its_type_and_meaning(paper):
    shown = papermill.inspect_notebook(SETTINGS.notebook(paper))
    types = declared_types(parameters_cell(SETTINGS.notebook(paper)))
    assert {name: each["inferred_type_name"] for name, each in shown.items()} == types
    assert set(types) == {name for name in after(paper) if name != "In" and not name.startswith("__")}
    assert all(each["help"] for each in shown.values())


def test_a_parameter_that_changes_in_mid_run_is_not_misstated(tmp_path):
    namespace = after("offloading", out=str(tmp_path / "out"))
    study = Study("offloading", "A race", namespace)
    namespace["trials"] = 5
    with pytest.raises(InputError, match="'trials' changed after"):
        study.save()


@pytest.mark.parametrize("cells, edited", [((), False), (("design = None",), True)])
def test_the_manifest_says_if_other_cells_ran(cells, edited, tmp_path, monkeypatch):
    monkeypatch.setattr("omni_nb.core.report.provenance.commit", lambda: "abc")
    Study("offloading", "A race", after("offloading", *cells, out=str(tmp_path / "out"))).save()
    manifest = json.loads((tmp_path / "out/manifest.json").read_text())
    assert (manifest["edited"], manifest["commit"]) == (edited, "abc-dirty" if edited else "abc")
