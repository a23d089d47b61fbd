"""The examples in the README and the manual run exactly as they are printed, from an empty folder."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from code_blocks import blocks, calls_of

from omni_nb.cli import root as command_line
from omni_nb.core.run.settings import load_settings

ROOT = Path(__file__).parent.parent
PAPERS = load_settings().names("papers")
PAGES = [ROOT / "README.md", *sorted((ROOT / "nbs/guide").glob("*.ipynb"))]
RUN_ELSEWHERE = ["adding_a_paper", "changing"]  # each in a copy of the project
WITH_COMMANDS = [page for page in PAGES if calls_of("omni-nb", page) and page.stem not in RUN_ELSEWHERE]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, tmp_path_factory, monkeypatch):
    """With an empty cache too, and nobody's real transcripts to find."""
    monkeypatch.chdir(tmp_path)
    for name in ("OMNI_NB_CACHE", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.setenv(name, str(tmp_path_factory.mktemp("empty")))
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for example in tmp_path.rglob("*.py"):  # so that the next folder's can be imported
        sys.modules.pop(example.stem, None)


@pytest.mark.parametrize("page", WITH_COMMANDS, ids=lambda page: page.stem)
def test_commands(page, cli, monkeypatch):
    """Whole studies take too long here, so their options are checked and their plan is made, but not run."""
    make_plan = command_line._plan
    plans = []

    def plan_only(*given, **flags):
        plans.append(make_plan(*given, **flags))
        return []

    monkeypatch.setattr(command_line, "_plan", plan_only)
    for words in calls_of("omni-nb", page):
        assert "--model-url" not in words or "--preview" in words  # which sends nothing
        cli(*words)
        if words[0] in ("reproduce", "verify"):
            assert plans.pop()
        elif words[0] == "notebooks":
            assert Path(words[1], "index.ipynb").is_file()
        elif words[0] != "example":
            assert Path(words[words.index("--out") + 1], "report.html").is_file()


@pytest.mark.parametrize("paper", PAPERS)
def test_five_lines_do_a_papers_main_job(paper, capsys):
    first, *later = blocks("python", ROOT / f"nbs/guide/{paper}.ipynb")
    assert len([line for line in first.splitlines() if line]) <= 5
    namespace = {}
    exec(first, namespace)
    assert capsys.readouterr().out and len(list(Path().glob("*/report.html"))) == 1
    for code in later:
        exec(code, namespace)


@pytest.mark.parametrize("paper", PAPERS)
def test_the_readme_tries_a_paper_as_its_guide_begins(paper):
    (row,) = [line for line in PAGES[0].read_text(encoding="utf-8").splitlines() if f"example {paper} " in line]
    printed = [shlex.split(command) for command in re.findall(r"`omni-nb (.*?)`", row)]
    assert printed == calls_of("omni-nb", ROOT / f"nbs/guide/{paper}.ipynb")[:2]


def test_make_targets_exist():
    for words in {tuple(words) for page in PAGES for words in calls_of("make", page)}:
        assert subprocess.run(["make", "--dry-run", *words], cwd=ROOT, capture_output=True).returncode == 0, words


def test_the_readme_links_to_every_page_and_to_nothing_missing():
    links = set(re.findall(r"\]\((?!https?:)([^)#]+)", PAGES[0].read_text(encoding="utf-8")))
    assert {str(page.relative_to(ROOT)) for page in PAGES[1:]} <= links
    assert not [link for link in links if not (ROOT / link).exists()]
