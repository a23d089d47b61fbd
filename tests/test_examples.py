"""Each public name's docstring has an example that runs, and every result keeps one contract."""

import doctest
import inspect
from functools import cached_property
from importlib import import_module

import pandas as pd
import pytest

from omni_nb.core.report.report_json import read_json
from omni_nb.core.report.result import Result
from omni_nb.core.run.settings import load_settings
from omni_nb.site.reference import members

PACKAGES = ["omni_nb", *(f"omni_nb.{paper}" for paper in load_settings().names("papers"))]
PUBLIC = {
    f"{package.__name__}.{name}": getattr(package, name)
    for package in map(import_module, PACKAGES)
    for name in package.__all__
    if callable(getattr(package, name))
}


def run_example(name):
    """Run it as a user would paste it, with nothing imported, and return its variables."""
    example = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__ or "", {}, name, None, 0)
    assert any(step.want for step in example.examples), f"{name} needs an example that shows a value"
    faults = []
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    runner.run(example, out=faults.append, clear_globs=False)
    assert not faults, "".join(faults)
    return example.globs


def check_contract(result, out):
    """Plain words, a display that is escaped, one name for each table, and a report that says the same."""
    assert result.answer and all(isinstance(text, str) and text for text in [*result.answer, *result.warnings])
    assert isinstance(result.answer, list) and isinstance(result.warnings, list)
    assert all(text in repr(result) for text in [*result.answer, *result.warnings])
    assert result._repr_html_().count("<p>") == len(result.answer) + len(result.warnings)

    names = [name for name, each in members(type(result)).items() if isinstance(each, property | cached_property)]
    tables = [table for table in (getattr(result, name) for name in names) if isinstance(table, pd.DataFrame)]
    tables = [table for table in tables if not table.empty]
    assert not any(table.equals(other) for place, table in enumerate(tables) for other in tables[:place])

    result.save(out)
    result.save(str(out), latex=True)  # which replaces the first
    manifest = read_json(out / "manifest.json")
    assert manifest["answer"] == result.answer and manifest["command"]
    assert {"report.html", "results.json"} < manifest["outputs"].keys()
    assert any(name.endswith(".tex") for name in manifest["outputs"])


@pytest.mark.parametrize("name", PUBLIC)
def test_example(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    variables = run_example(name)
    thing = PUBLIC[name]
    if inspect.isclass(thing) and hasattr(thing, "save"):
        assert issubclass(thing, Result)
        results = [value for value in variables.values() if isinstance(value, thing)]
        assert results, "A result's example must keep one in a variable"
        check_contract(results[0], tmp_path / "checked")
