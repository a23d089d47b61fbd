"""Every paper has the same rooms, and imports run one way."""

import ast
import re
import subprocess
import sys
import tomllib
from collections import defaultdict
from importlib import metadata
from importlib.util import resolve_name
from pathlib import Path

import nbformat
import pytest

from omni_nb.core.run.settings import load_settings
from omni_nb.site.chapters import ROOMS, chapters

ROOT = Path(__file__).parent.parent
SETTINGS = load_settings(ROOT)
PAPERS = SETTINGS.names("papers")
PARTS = ["core", *PAPERS, "cli", "site", "scale"]


def module_of(chapter):
    *folders, name = chapter.relative_to(ROOT / "nbs").with_suffix("").parts
    return ".".join(["omni_nb", *folders, re.sub(r"^\d\d_", "", name)])


def syntax_of(module):
    return ast.parse(ROOT.joinpath(*module.split(".")).with_suffix(".py").read_text(encoding="utf-8"))


def modules_in(part):
    """In reading order."""
    return [module_of(chapter) for chapter in chapters(ROOT / "nbs" / part)]


def imported_by(module):
    """The dotted names that a module imports, inside functions too."""
    for node in ast.walk(syntax_of(module)):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            yield from (f"{start}.{each.name}" for each in node.names)


def is_within(name, module):
    return f"{name}.".startswith(f"{module}.")


@pytest.mark.parametrize("part", PARTS)
def test_chapters_are_numbered_within_rooms_and_named_for_their_modules(part):
    numbers = defaultdict(list)
    for chapter in chapters(ROOT / "nbs" / part):
        numbers[chapter.parent].append(chapter.name[:2])
        assert f"default_exp {module_of(chapter).removeprefix('omni_nb.')}" in chapter.read_text(encoding="utf-8")
    assert sum(map(len, numbers.values())) == len(list(ROOT.glob(f"nbs/{part}/**/[!.]*.ipynb")))
    for room, found in numbers.items():
        assert all(map(str.isdigit, found)) and len(set(found)) == len(found), room
        assert room.name in (part, *ROOMS)


@pytest.mark.parametrize("part", PARTS)
def test_imports_run_one_way(part):
    """A chapter imports only earlier ones: of its own room, of an earlier room, or of core."""
    others = {"scale": PAPERS}.get(part, [])
    earlier = [f"omni_nb.{other}" for other in ["core", *others] if other != part]
    faults = []
    for module in modules_in(part):
        allowed = list(earlier)
        if part == "cli":
            allowed.append(module.replace(".cli.", "."))  # its own paper
        for name in imported_by(module):
            if name.startswith("omni_nb.") and not any(is_within(name, each) for each in allowed):
                faults.append(f"{module} imports {name}")
        earlier.append(module)
    assert not faults


@pytest.mark.parametrize("part", ["core", *PAPERS])
def test_a_name_has_one_meaning(part):
    """Within a paper and core, no two modules define a public function or class of one name."""
    homes = defaultdict(set)
    for module in dict.fromkeys(modules_in("core") + modules_in(part)):
        for node in syntax_of(module).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].add(module)
    homes["run"] -= {
        SETTINGS.value(name, "bench") for name in SETTINGS.benchmarks(None)
    }  # `omni-nb bench` fixes that name
    assert not {name: modules for name, modules in homes.items() if len(modules) > 1}


@pytest.mark.parametrize("part", PARTS)
def test_no_module_uses_a_private_name_of_another(part):
    private = [name for module in modules_in(part) for name in imported_by(module) if re.search(r"\._(?!_)", name)]
    assert not private


@pytest.mark.parametrize("part", PARTS)
def test_every_chapter_shows_an_output(part):
    silent = []
    for chapter in chapters(ROOT / "nbs" / part):
        if not any(cell.get("outputs") for cell in nbformat.read(chapter, 4).cells):
            silent.append(str(chapter.relative_to(ROOT)))
    assert not silent, "Add an example, and store its output with `make refresh`"


@pytest.mark.parametrize("paper", PAPERS)
def test_a_study_exports_nothing(paper):
    assert not re.search(r"#\| *(export|default_exp)", SETTINGS.notebook(paper).read_text(encoding="utf-8"))


def test_links_between_notebooks_lead_somewhere():
    broken = []
    for path in ROOT.glob("nbs/**/*.ipynb"):
        if ".ipynb_checkpoints" not in path.parts:
            links = re.findall(r"\]\(([\w./-]+\.ipynb)", path.read_text(encoding="utf-8"))
            broken += [f"{path.name}: {link}" for link in links if not (path.parent / link).is_file()]
    assert not broken


def test_the_tests_mirror_the_package():
    folders = {path.parent.relative_to(ROOT / "tests") for path in ROOT.glob("tests/**/test_*.py")}
    assert {folder for folder in folders if not (ROOT / "omni_nb" / folder).is_dir()} <= {Path("browser")}


def test_core_knows_no_paper():
    for path in (ROOT / "omni_nb" / "core").rglob("*.py"):
        if path.name != "released.py":  # a record of stored reports
            code = re.sub(r"(?m)^ *(>>>|\.\.\.) .*", "", path.read_text(encoding="utf-8"))  # users' examples may
            assert not re.search("|".join(PAPERS), code, re.I), path.name


def test_every_imported_library_is_declared():
    def plain(requirement):
        return re.split(r"[^\w.-]", requirement)[0].lower().replace("_", "-")

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [each for name in ("cluster", *PAPERS) for each in project["optional-dependencies"].get(name, [])]
    declared = {plain(each) for each in project["dependencies"] + extras}
    declared.add("distributed")  # as dask[distributed]
    providers = metadata.packages_distributions()
    libraries = {name.split(".")[0] for part in PARTS for module in modules_in(part) for name in imported_by(module)}
    libraries -= {"omni_nb", *sys.stdlib_module_names}
    assert not {name for name in libraries if not declared & set(map(plain, providers.get(name, [name])))}


@pytest.mark.parametrize(
    "code, heavy",
    [
        ("from omni_nb.cli.root import app; app(['--help'], standalone_mode=False)", {"numpy", "pandas", "nbformat"}),
        (
            "import omni_nb.core.run.verify; from omni_nb import offloading, omnimechanism, omnimembench, omnitom",
            {"torch", "nbdev"},
        ),
    ],
    ids=["help", "without networks"],
)
def test_heavy_libraries_load_only_when_needed(code, heavy):
    code += f"; import sys; sys.exit(', '.join({heavy} & sys.modules.keys()) or None)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
