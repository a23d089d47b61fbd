"""Every notebook runs."""

from pathlib import Path

import nbformat
import pytest
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from omni_nb.core.run.settings import load_settings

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
    manager.start_kernel(extra_arguments=["--HistoryManager.enabled=False"])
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


def as_case(chapter):
    """A paper's chapters train small models for their examples, so they wait for `make test-long`."""
    name = chapter.relative_to(NBS)
    return pytest.param(chapter, id=str(name), marks=pytest.mark.long if name.parts[0] in PAPERS else ())


@pytest.mark.parametrize("chapter", [as_case(chapter) for chapter in CHAPTERS])
def test_chapter_runs(chapter, run_cell, tmp_path):
    run_cell(f"import os; os.chdir({str(tmp_path)!r}); get_ipython().reset()")
    run_cell("__import__('gc').freeze()")  # or each reset walks torch's millions of objects again

    for cell in nbformat.read(chapter, 4).cells:
        if cell.cell_type == "code":
            outputs = run_cell(cell.source)
            if chapter.parent.name == "guide" and "echo: false" in cell.source or chapter.name == "index.ipynb":
                assert prose(outputs) == prose(cell.outputs), f"Run: make refresh ARGS={chapter}"


def test_a_chapter_cannot_lean_on_the_one_before(run_cell):
    run_cell("left_over = 1; get_ipython().reset()")
    with pytest.raises(AssertionError, match="NameError"):
        run_cell("left_over")
