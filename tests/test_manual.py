"""The examples in the README and the manual work as they are written.

A paper whose examples read files, or would be slow, says what to do in `tests/<paper>/manual.py`. That may define
`write_files(rng)`; `patch(monkeypatch)`; `SMALLER_COMMANDS`, flags to append, or a function of the words that gives
them; `SMALLER_CALLS`, arguments by function; and `LOCAL_DATA`, files that stand in for downloads.
"""

import re
import runpy
import shutil
import subprocess
from contextlib import chdir
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from code_blocks import blocks, calls_of

from omni_nb.cli import root as command_line
from omni_nb.core.run.settings import load_settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "nbs/guide").glob("*.ipynb"))]
RUN_ELSEWHERE = ["adding_a_paper", "changing"]  # each in a copy of the project
WITH_COMMANDS = [page for page in PAGES if calls_of("omni-nb", page) and page.stem not in RUN_ELSEWHERE]
NEEDS = {path.parent.name: runpy.run_path(str(path)) for path in sorted(ROOT.glob("tests/*/manual.py"))}


def of_every_paper(name):
    return {key: value for needs in NEEDS.values() for key, value in needs.get(name, {}).items()}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    with chdir(folder):
        for needs in NEEDS.values():
            if "write_files" in needs:
                needs["write_files"](np.random.default_rng(0))
    return folder


@pytest.fixture
def files(written, tmp_path, monkeypatch):
    """Simulated files, under the names that the examples use."""
    shutil.copytree(written, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMNI_NB_CACHE", str(tmp_path / "cache"))
    for needs in NEEDS.values():
        if "patch" in needs:
            needs["patch"](monkeypatch)


@pytest.mark.parametrize("page", WITH_COMMANDS, ids=lambda page: page.stem)
def test_commands(page, files, cli, monkeypatch):
    """Whole studies take too long here, so their options are checked and their plan is made, but not run."""
    make_plan = command_line._plan
    plans = []

    def plan_only(*given, **flags):
        plans.append(make_plan(*given, **flags))
        return []

    monkeypatch.setattr(command_line, "_plan", plan_only)
    smaller = of_every_paper("SMALLER_COMMANDS")
    for written in calls_of("omni-nb", page):
        words = [of_every_paper("LOCAL_DATA").get(word, word) for word in written]
        assert "--model-url" not in words or "--preview" in words  # which sends nothing
        flags = smaller.get(" ".join(words[:2])) or smaller.get(words[0], "")
        if callable(flags):
            flags = flags(words)
        cli(*words, *flags.split())  # the last of a repeated flag counts
        if words[0] in ("reproduce", "verify"):
            assert plans.pop()
        elif words[0] == "notebooks":
            assert Path(words[1], "index.ipynb").is_file()
        else:
            assert Path(words[words.index("--out") + 1], "report.html").is_file()


@pytest.mark.parametrize("paper", load_settings().names("papers"))
def test_five_lines_do_a_papers_main_job(paper, files, capsys, monkeypatch):
    package = import_module(f"omni_nb.{paper}")
    for name, options in NEEDS.get(paper, {}).get("SMALLER_CALLS", {}).items():
        monkeypatch.setattr(package, name, partial(getattr(package, name), **options))
    code = blocks("python", ROOT / f"nbs/guide/{paper}.ipynb")[0]
    assert len(code.strip().splitlines()) <= 5
    exec(code, {})
    assert capsys.readouterr().out and len(list(Path().glob("*/report.html"))) == 1


def test_make_targets_exist():
    for words in {tuple(words) for page in PAGES for words in calls_of("make", page)}:
        assert subprocess.run(["make", "--dry-run", *words], cwd=ROOT, capture_output=True).returncode == 0, words


def test_the_readme_links_to_every_page_and_to_nothing_missing():
    links = set(re.findall(r"\]\((?!https?:)([^)#]+)", PAGES[0].read_text(encoding="utf-8")))
    assert {str(page.relative_to(ROOT)) for page in PAGES[1:]} <= links
    assert not [link for link in links if not (ROOT / link).exists()]
