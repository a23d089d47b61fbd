"""The project's own checks can fail, and the files that list every paper are current."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from urllib.parse import quote

import pytest
from check_notebooks import export_faults, notebooks, target_faults
from check_site import site_faults
from listings import listings

from omni_nb.core.run.settings import load_settings
from omni_nb.site.chapters import ROOMS


def test_export_checks_catch_orphans_twins_and_drift(root, tmp_path):
    for name in ("nbs/core", "omni_nb/core"):
        shutil.copytree(root / name, tmp_path / name, ignore=shutil.ignore_patterns(*ROOMS))
    shutil.copy(root / "pyproject.toml", tmp_path)
    assert not list(target_faults(tmp_path)) and "stats.py" not in str(list(export_faults(tmp_path)))
    (tmp_path / "omni_nb/core/left_behind.py").touch()
    shutil.copy(tmp_path / "nbs/core/00_errors.ipynb", tmp_path / "nbs/core/99_again.ipynb")
    with (tmp_path / "omni_nb/core/stats.py").open("a") as module:
        module.write("EDITED = True\n")
    faults = "\n".join([*target_faults(tmp_path), *export_faults(tmp_path)])
    assert "errors.py is exported twice" in faults and "left_behind.py is orphaned" in faults
    assert "stats.py differs" in faults


def test_the_site_check_finds_broken_links_and_loads_from_the_network(tmp_path):
    (tmp_path / "a.html").write_text('<h1 id="top"><a href="a.html#top"><a href="https://example.org">')
    assert not list(site_faults(tmp_path))
    (tmp_path / "b.html").write_text('<a href="a.html#end"><a href="c.html"><script src="//example.org/x.js">')
    (tmp_path / "style.css").write_text("@import url(https://example.org/font.css);")
    assert len(list(site_faults(tmp_path))) == 4
    (tmp_path / "c.html").write_text('<img src="a.html"><img src="a.html" alt="Described">')
    assert "c.html has 1 picture(s) with no alt text" in site_faults(tmp_path)


def test_the_listings_are_current(root):
    for path, text in listings(load_settings(root)).items():
        assert path.read_text(encoding="utf-8") == text, "Run: make export"


def test_the_sidebar_and_its_lists_have_every_notebook_once(root):
    listed = re.findall(r"\S+\.ipynb", (root / "nbs/sidebar.yml").read_text())
    for page in root.glob("nbs/chapters/*.md"):
        listed += re.findall(r"^- \[.*?\]\(\.\./(\S+\.ipynb)\)", page.read_text(encoding="utf-8"), re.M)
    assert sorted(listed) == sorted(path.relative_to(root / "nbs").as_posix() for path in notebooks(root))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have only one build")
@pytest.mark.parametrize(("gpu", "reachable", "installed"), [(0, 1, True), (1, 1, False), (0, 0, False)])
def test_make_takes_the_cpu_build_only_with_no_gpu_and_if_it_can(root, tmp_path, server, gpu, reachable, installed):
    version = re.search(r"^torch==([\d.]+)", (root / "constraints.txt").read_text(), re.M)[1] + "+cpu"
    wheel = tmp_path / f"torch-{version}-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        folder = f"torch-{version}.dist-info"
        archive.writestr(f"{folder}/METADATA", f"Metadata-Version: 2.1\nName: torch\nVersion: {version}\n")
        archive.writestr(f"{folder}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{folder}/RECORD", "")
    if reachable:
        server.kind = "text/html"
        path = quote(f"/{wheel.name}")
        server.files = {"/torch/": f'<a href="{path}">{wheel.name}</a>'.encode(), path: wheel.read_bytes()}
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\nexit {1 - gpu}\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    variables = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")}
    variables |= {"PATH": f"{tmp_path}:{os.environ['PATH']}", "PIP_TARGET": str(tmp_path / "installed")}
    variables |= {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_CACHE_DIR": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    command = ["make", "cpu-torch", f"VENV={sys.prefix}", f"TORCH_INDEX={server.url}"]
    subprocess.run(command, cwd=root, env=variables, check=True)
    assert (tmp_path / "installed" / folder).is_dir() == installed
