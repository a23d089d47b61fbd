"""The package as its users get it: from a wheel and from a git address, away from the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from omni_nb.core.report.report_json import read_json
from omni_nb.core.run.settings import load_settings

PAPERS = load_settings().names("papers")
OFFLINE = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation"]


def run(*command, cwd):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": ""}
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def repository(root, tmp_path_factory):
    """A git repository of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    if not (root / ".git").exists():
        pytest.skip("needs a git checkout")
    for name in run("git", "ls-files", "-zco", "--exclude-standard", cwd=root).stdout.split("\0"):
        if (root / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / name, folder / name)
    git = "git -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false -c core.compression=0".split()
    for step in ("init", "add .", "commit -m test"):
        run(*git, *step.split(), cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, repository, cwd=folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def installs(repository, wheel, tmp_path_factory):
    """The `bin` folders of two new environments. They borrow the tests' libraries, but not the checkout."""
    found = {}
    for route, source in {"wheel": wheel, "git": f"git+{repository.as_uri()}"}.items():
        folder = tmp_path_factory.mktemp(f"from_{route}")
        venv.create(folder, symlinks=True)
        packages = next(folder.glob("lib/*/site-packages"))
        (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
        run(folder / "bin/python", "-m", "pip", "install", "--ignore-installed", *OFFLINE, source, cwd=folder)
        where = run(folder / "bin/python", "-c", "import omni_nb; print(omni_nb.__file__)", cwd=folder).stdout
        assert Path(where.strip()).is_relative_to(packages)
        found[route] = folder / "bin"
    return found


def test_the_wheel_is_whole_and_small(wheel, root):
    names = set(zipfile.ZipFile(wheel).namelist())
    notebooks = {path for path in (root / "nbs").rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts}
    assert {f"omni_nb/{path.relative_to(root)}" for path in notebooks} < names
    assert {"omni_nb/settings.ini", "omni_nb/py.typed"} < names
    assert any(name.startswith("omni_nb/cliqueflowmer/") and name.endswith(".safetensors") for name in names)
    assert wheel.stat().st_size < 25e6


@pytest.mark.long
def test_both_routes_give_the_same_package_and_the_same_notebooks(installs, tmp_path):
    def contents(folder):
        files = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
        return {path.relative_to(folder): path.read_bytes() for path in files}

    wheel, git = (contents(next(folder.parent.glob("lib/*/site-packages/omni_nb"))) for folder in installs.values())
    assert wheel == git
    for route, folder in installs.items():
        run(folder / "omni-nb", "notebooks", route, cwd=tmp_path)
    assert contents(tmp_path / "wheel") == contents(tmp_path / "git")
    for page in ("index.ipynb", "guide/ogbench_results.ipynb"):  # these read the reports that came with the package
        code = f"from omni_nb.core.run.runner import Path, execute; execute(Path({page!r}), {{}}, Path('ran'))"
        run(installs["wheel"] / "python", "-c", code, cwd=tmp_path / "wheel")
        assert "supported" in (tmp_path / "wheel/ran").read_text(encoding="utf-8")


@pytest.mark.long
@pytest.mark.parametrize("paper", PAPERS)
def test_two_jobs_in_one_install_give_the_numbers_of_one_job_in_the_other(paper, installs, tmp_path):
    """One install runs its own notebooks, and the other checks that on the copies that it hands out."""
    first, second = (folder / "omni-nb" for folder in installs.values())
    if PAPERS.index(paper) % 2:
        first, second = second, first
    run(first, "reproduce", paper, "--profile", "smoke", "--jobs", 2, cwd=tmp_path)
    report = tmp_path / "reports" / "smoke" / paper

    run(second, "notebooks", "copies", cwd=tmp_path)
    options = ["--profile", "smoke", "--jobs", 1, "--reports", report.parent, "--out", "rerun"]
    again = run(second, "verify", paper, *options, cwd=tmp_path / "copies")
    assert "checks agree" in again.stdout and "largest gap" not in again.stdout
    assert read_json(tmp_path / "copies/rerun" / paper / "results.json") == read_json(report / "results.json")
