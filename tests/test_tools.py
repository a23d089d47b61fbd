"""The project's own checks can fail, and the files that list every paper are current."""

import shutil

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


def test_the_listings_are_current(root):
    for path, text in listings(load_settings(root)).items():
        assert path.read_text(encoding="utf-8") == text, "Run: make export"


def test_the_sidebar_has_every_notebook_once(root):
    listed = [line.strip(" -") for line in (root / "nbs/sidebar.yml").read_text().splitlines() if ".ipynb" in line]
    assert sorted(listed) == sorted(path.relative_to(root / "nbs").as_posix() for path in notebooks(root))
