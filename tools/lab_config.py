"""JupyterLab's settings for `make lab`: saving a notebook must not write this machine's Python into it."""

import json
from pathlib import Path
from typing import Any


def keep_metadata(model: dict[str, Any], path: str, contents_manager: Any) -> None:
    """Lab puts its kernel's name and version into every notebook that it opens, and then saves by itself."""
    stored = Path(contents_manager.root_dir, path)
    if model["type"] == "notebook" and stored.is_file() and path.startswith("nbs/"):
        model["content"]["metadata"] = json.loads(stored.read_bytes())["metadata"]


c.FileContentsManager.pre_save_hook = keep_metadata  # noqa: F821 (Jupyter defines c)
