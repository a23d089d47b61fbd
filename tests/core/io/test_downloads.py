"""Downloads, from servers on loopback."""

import hashlib
import socket
import threading

import pytest

from omni_nb import InputError
from omni_nb.core.io.downloads import Variant, obtain


def test_a_download_is_checked_and_kept(server):
    variants = [Variant("a.txt", hashlib.sha256(b"right").hexdigest(), f"{server.url}/a")]
    with pytest.raises(InputError, match="Could not download A.*Put a.txt in a folder"):
        obtain("A", variants)
    server.files["/a"] = b"wrong"
    with pytest.raises(InputError, match="expected hash"):
        obtain("A", variants)
    server.files["/a"] = b"right"
    assert obtain("A", variants).read_bytes() == b"right"
    server.files.clear()
    assert obtain("A", variants).read_bytes() == b"right"


def test_a_cut_download_is_refused_and_a_damaged_one_fetched_again(server, tmp_path):
    def cut(listener):
        with listener.accept()[0] as connection:
            connection.recv(9999)
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nhalf")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=cut, args=(listener,), daemon=True).start()
        with pytest.raises(InputError, match="Could not download"):
            obtain("A", [Variant("a", None, f"http://127.0.0.1:{listener.getsockname()[1]}/a")])
    assert not (tmp_path / "cache/a").exists()
    server.files["/a"], variants = b"right", [Variant("a", hashlib.sha256(b"right").hexdigest(), f"{server.url}/a")]
    obtain("A", variants).write_bytes(b"rot")
    assert obtain("A", variants).read_bytes() == b"right"
