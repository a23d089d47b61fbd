"""A stored file is whole or absent, and one from a later release is refused."""

import os

import pytest

from omni_nb import InputError
from omni_nb.core.io.storage import check_format, write_whole


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(fault, tmp_path, monkeypatch):
    def failing(*_):
        raise fault

    write_whole(tmp_path / "a", b"earlier")
    monkeypatch.setattr(os, "replace", failing)
    with pytest.raises(type(fault)):
        write_whole(tmp_path / "a", b"later")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"]


def test_only_a_private_file_is_hidden_from_others(tmp_path):
    (tmp_path / "usual").touch()
    write_whole(tmp_path / "open", b"")
    write_whole(tmp_path / "folder/private", b"", private=True)
    assert (tmp_path / "open").stat().st_mode == (tmp_path / "usual").stat().st_mode
    assert not any((tmp_path / name).stat().st_mode & 0o077 for name in ("folder", "folder/private"))


def test_only_a_later_format_is_refused():
    for stored in ({"format": 1}, {"format": 2}, {"format": "3"}, {}, [3], None):
        check_format(stored, 2, "model")
    with pytest.raises(InputError, match="model has format 3, but this release reads up to 2"):
        check_format({"format": 3}, 2, "model")
