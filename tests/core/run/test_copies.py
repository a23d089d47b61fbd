"""`omni-nb notebooks`."""

import pytest

from omni_nb import InputError
from omni_nb.core.run.copies import copy_notebooks
from omni_nb.core.run.settings import load_settings


def test_inside_the_copies_the_copies_are_what_runs(tmp_path, monkeypatch):
    copy_notebooks(tmp_path)
    monkeypatch.chdir(tmp_path)
    for paper in load_settings().names("papers"):
        notebook = load_settings().notebook(paper)
        assert notebook.parent == tmp_path and notebook.is_file()


def test_copying_again_restores_what_is_missing_and_overwrites_nothing(tmp_path):
    count = copy_notebooks(tmp_path)
    (tmp_path / "01_ogbench.ipynb").unlink()
    assert copy_notebooks(tmp_path) == count == len(list(tmp_path.rglob("*.ipynb")))
    (tmp_path / "01_ogbench.ipynb").unlink()
    (tmp_path / "index.ipynb").write_text("my work")
    with pytest.raises(InputError, match="index.ipynb differs"):
        copy_notebooks(tmp_path)
    assert (tmp_path / "index.ipynb").read_text() == "my work" and not (tmp_path / "01_ogbench.ipynb").exists()
    with pytest.raises(InputError, match="Cannot copy"):
        copy_notebooks(tmp_path / "index.ipynb")
