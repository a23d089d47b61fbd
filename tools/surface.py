"""The public names, arguments and flags, a line each, as tests/surface.txt records them."""

import inspect
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

from typer.main import get_command

from omni_nb.cli.root import app
from omni_nb.core.run.settings import load_settings
from omni_nb.site.reference import commands, is_called_by_users, members


def calls(name: str, function: Callable[..., Any]) -> Iterator[str]:
    """A line for what a call must give, and one for each thing that it may. A new option or default changes no line."""
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    needed = []
    for place, each in enumerate(parameters):
        spelling = each.name if each.kind == each.KEYWORD_ONLY else f"{place}:{each.name}"
        if each.default is each.empty:
            needed.append(spelling)
        else:
            yield f"{name} {spelling}"
    yield f"{name}({', '.join(needed)})"


def package_surface(package: str) -> Iterator[str]:
    """The lines for a package's `__all__`, and for the members of its classes."""
    module = import_module(package)
    for word in module.__all__:
        name = f"{package}.{word}"
        thing = getattr(module, word)
        yield from calls(name, thing) if is_called_by_users(thing) else [name]
        if inspect.isclass(thing):
            for key, member in members(thing).items():
                yield from calls(f"{name}.{key}", member) if callable(member) else [f"{name}.{key}"]


def kind_of(option: Any) -> str:
    """How many values an option or an argument takes."""
    if getattr(option, "is_flag", False):
        return "flag"
    return "many" if option.multiple or option.nargs != 1 else "one"


def command_surface() -> Iterator[str]:
    """A line for what each command must be given, and one for each option."""
    for name, command in commands(get_command(app), "omni-nb"):
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        needed = []
        for each in command.params:
            spellings = [f"argument{arguments.index(each)}"] if each in arguments else each.opts + each.secondary_opts
            for spelling in spellings:
                if each.required:
                    needed.append(f"{spelling}:{kind_of(each)}")
                else:
                    yield f"{name} {spelling}:{kind_of(each)}"
        yield f"{name} ({', '.join(sorted(needed))})"


def surface() -> set[str]:
    """Every line that the code now offers."""
    lines = {*package_surface("omni_nb"), *command_surface()}
    for paper in load_settings().names("papers"):
        lines.update(package_surface(f"omni_nb.{paper}"))
    return lines
