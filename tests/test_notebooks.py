"""Every notebook runs, and the project's own checks can fail."""

import shutil
from importlib import import_module
from pathlib import Path

import nbformat
import pytest
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from omni_nb.core.run.settings import load_settings, notebook_parameters

SETTINGS = load_settings()
NBS = Path(__file__).parent.parent / "nbs"
PAPERS = SETTINGS.names("papers")
CHAPTERS = [
    path
    for path in sorted(NBS.rglob("*.ipynb"))
    if path.name not in [SETTINGS.notebook(paper).name for paper in PAPERS]
    and ".ipynb_checkpoints" not in path.parts
    and any(cell.cell_type == "code" for cell in nbformat.read(path, 4).cells)
]


@pytest.fixture(scope="module")
def run_cell():
    """One kernel serves many chapters, since importing torch takes longer than most of them."""
    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    manager.start_kernel()
    client = manager.blocking_client()
    client.start_channels()
    client.wait_for_ready()

    def run(code):
        sent = []
        reply = client.execute_interactive(code, allow_stdin=False, output_hook=sent.append, timeout=300)["content"]
        assert reply["status"] == "ok", "\n".join(reply.get("traceback", []))
        return [message["content"] for message in sent]

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def prose(outputs):
    """What a page writes from the code or from reports/, and the site shows as it was stored."""
    return [output["data"]["text/markdown"] for output in outputs if "text/markdown" in output.get("data", {})]


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: str(path.relative_to(NBS)))
def test_chapter_runs(chapter, run_cell, tmp_path):
    run_cell(f"import os; os.chdir({str(tmp_path)!r}); get_ipython().reset()")
    for cell in nbformat.read(chapter, 4).cells:
        if cell.cell_type == "code":
            outputs = run_cell(cell.source)
            if chapter.parent.name == "guide" and "echo: false" in cell.source or chapter.name == "index.ipynb":
                assert prose(outputs) == prose(cell.outputs), f"Run: make refresh ARGS={chapter}"


def test_a_chapter_cannot_lean_on_the_one_before(run_cell):
    run_cell("left_over = 1; get_ipython().reset()")
    with pytest.raises(AssertionError, match="NameError"):
        run_cell("left_over")


@pytest.mark.parametrize("paper", PAPERS)
def test_a_notebook_run_by_hand_is_the_quick_profile(paper):
    assert notebook_parameters(SETTINGS.notebook(paper)) == SETTINGS.parameters(paper, "quick", {})
    for profile in SETTINGS.names("profiles"):
        assert SETTINGS.parameters(paper, profile, {})["profile"] == profile


def test_export_checks_catch_orphans_twins_and_drift(root, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(root / "tools")
    checks = import_module("check_notebooks")
    for name in ("nbs/core", "omni_nb/core"):
        shutil.copytree(root / name, tmp_path / name)
    shutil.copy(root / "pyproject.toml", tmp_path)
    assert not list(checks.target_faults(tmp_path))
    (tmp_path / "omni_nb/core/left_behind.py").touch()
    shutil.copy(tmp_path / "nbs/core/00_errors.ipynb", tmp_path / "nbs/core/99_again.ipynb")
    with (tmp_path / "omni_nb/core/stats.py").open("a") as module:
        module.write("EDITED = True\n")
    faults = "\n".join([*checks.target_faults(tmp_path), *checks.export_faults(tmp_path)])
    assert "errors.py is exported twice" in faults and "left_behind.py is orphaned" in faults
    assert "stats.py differs" in faults and "tables.py" not in faults
