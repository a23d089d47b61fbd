"""What programs may rely on."""

import inspect
from importlib import import_module
from pathlib import Path

import pytest
from typer.main import get_command

from omni_nb.cli.root import app
from omni_nb.core.run.settings import load_settings
from omni_nb.site.reference import commands, is_called_by_users, members

PAPERS = load_settings().names("papers")
RECORD = Path(__file__).with_name("surface.txt")


def calls(name, function):
    """A line for what a call must give, and one for each thing that it may. A new option or default changes no line."""
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    places = {
        each.name: each.name if each.kind == each.KEYWORD_ONLY else f"{place}:{each.name}"
        for place, each in enumerate(parameters)
    }
    yield f"{name}({', '.join(places[each.name] for each in parameters if each.default is each.empty)})"
    yield from (f"{name} {places[each.name]}" for each in parameters if each.default is not each.empty)


def python_surface():
    for package in ["omni_nb", *(f"omni_nb.{paper}" for paper in PAPERS)]:
        for word in (module := import_module(package)).__all__:
            name, thing = f"{package}.{word}", getattr(module, word)
            yield from calls(name, thing) if is_called_by_users(thing) else [name]
            for key, member in members(thing).items() if inspect.isclass(thing) else ():
                yield from calls(f"{name}.{key}", member) if callable(member) else [f"{name}.{key}"]


def command_surface():
    for name, command in commands(get_command(app), "omni-nb"):
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        needed = []
        for each in command.params:
            spellings = [f"argument{arguments.index(each)}"] if each in arguments else each.opts + each.secondary_opts
            kind = "flag" if getattr(each, "is_flag", False) else "many" if each.multiple or each.nargs != 1 else "one"
            for spelling in spellings:
                if each.required:
                    needed.append(f"{spelling}:{kind}")
                else:
                    yield f"{name} {spelling}:{kind}"
        yield f"{name} ({', '.join(sorted(needed))})"


def test_the_public_surface_is_as_recorded():
    recorded, present = set(RECORD.read_text(encoding="utf-8").splitlines()), {*python_surface(), *command_surface()}
    assert not recorded - present, (
        "Users' programs rely on these. A break needs a gain, and CHANGELOG.md:\n"
        + "\n".join(sorted(recorded - present))
    )
    assert not present - recorded, f"To promise these, add them to {RECORD.name}:\n" + "\n".join(
        sorted(present - recorded)
    )


@pytest.mark.parametrize(
    "changed, breaks",
    [
        (lambda table, seed=0, jobs=1: None, False),
        (lambda table, jobs=1, seed=0: None, True),
        (lambda table, seed=1: None, False),
        (lambda table, *, seed=0: None, True),
        (lambda table, seed=0, *, label: None, True),
        (lambda frame, seed=0: None, True),
    ],
    ids=["new option", "moved", "new default", "keyword only", "newly required", "renamed"],
)
def test_a_break_loses_a_line_and_an_addition_does_not(changed, breaks):
    assert bool(set(calls("f", lambda table, seed=0: None)) - set(calls("f", changed))) == breaks
