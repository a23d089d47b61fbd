"""What programs may rely on, and which way imports run."""

import ast
import inspect
import os
import re
import subprocess
import sys
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path

import pytest
from typer.main import get_command

from omni_nb.cli.root import app
from omni_nb.core.reference import commands, is_called_by_users, members
from omni_nb.core.settings import load_settings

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


def imported(path, package):
    """The parts of omni_nb that a module imports, inside functions too."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = ""
            if isinstance(node, ast.ImportFrom):
                start = resolve_name("." * node.level + (node.module or ""), package) + "."
            yield from (name.split(".")[1] for each in node.names if (name := start + each.name).startswith("omni_nb."))


@pytest.mark.parametrize("part", ["core", *PAPERS, "scale"])
def test_imports_run_one_way(part, root):
    used = {name for path in (root / "omni_nb" / part).glob("*.py") for name in imported(path, f"omni_nb.{part}")}
    assert used == {"core", part, *(PAPERS if part == "scale" else [])}


def test_core_knows_no_paper(root):
    for path in (root / "omni_nb" / "core").glob("*.py"):
        if path.name != "released.py":  # a record of stored reports
            assert not re.search("|".join(PAPERS), path.read_text(encoding="utf-8"), re.I), path.name


@pytest.mark.parametrize(
    "modules, heavy",
    [
        ("omni_nb.cli.root", {"numpy", "pandas"}),
        ("omni_nb.core.verify, omni_nb.core.parallel, omni_nb.offloading, omni_nb.omnimechanism", {"torch", "nbdev"}),
    ],
)
def test_heavy_libraries_load_only_when_needed(modules, heavy):
    code = f"import sys, {modules}; sys.exit(', '.join({heavy} & sys.modules.keys()) or None)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_help_answers_in_half_a_second(cli):
    def seconds():
        """Processor time, since other tests share the cores."""
        before = sum(os.times()[2:4])
        assert "reproduce" in cli("--help").stdout
        return sum(os.times()[2:4]) - before

    assert any(seconds() < 0.5 for _ in range(20))
