"""What the explorer shows agrees with the library. tests/browser drives it in JupyterLab."""

from omni_nb.cliqueflowmer.data.checkpoint_files import load_checkpoint
from omni_nb.cliqueflowmer.experiments.explorer import PathExplorer
from omni_nb.cliqueflowmer.method.search import Search


def title(explorer):
    return " ".join(explorer.figure().get_suptitle().split())


def test_a_line_between_crystals_ends_at_each_of_them():
    checkpoint = load_checkpoint()
    explorer = PathExplorer(checkpoint, checkpoint.starts[:2], Search(steps=10))
    costs = checkpoint.network.predict(explorer.path())
    assert costs[-1] < costs[0]
    explorer.end.value = 1
    assert f"the crystal is {explorer.end.label.split()[1]}," in title(explorer)
    explorer.stop.value = 0
    assert f"the crystal is {explorer.start.label.split()[1]}," in title(explorer)
