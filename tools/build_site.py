"""Build the site into _docs/. Only pages that changed are rendered again, and with --manual, no chapter is."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from hashlib import sha256
from pathlib import Path

from finish_page import address, finish_page
from joblib import Parallel, cpu_count, delayed
from search_index import Entry, chapter_entry, manual_entry

from omni_nb.core.report.screens import SCREEN_CSS

# A change to any of these changes every page.
SHARED = ["_proc/*.yml", "tools/finish_page.py", "omni_nb/core/report/screens.py", "omni_nb/core/report/phone*.py"]


def is_chapter(name: str) -> bool:
    return "/" in name and not name.startswith(("guide/", "chapters/"))


def fingerprints(root: Path) -> dict[str, str]:
    """A hash of all that each page is made from, by its path within nbs/."""
    shared = sha256(subprocess.run(["quarto", "--version"], capture_output=True, check=True).stdout)
    for path in sorted(path for pattern in SHARED for path in root.glob(pattern)):
        shared.update(path.read_bytes())
    staged = root / "_proc"
    return {
        path.relative_to(staged).as_posix(): sha256(shared.digest() + path.read_bytes()).hexdigest()
        for path in sorted([*staged.rglob("*.ipynb"), *staged.glob("chapters/*.md")])
    }


def render(root: Path, names: list[str], folder: Path) -> list[Entry]:
    """Render these pages into `folder`/site, from a copy of the project, and return their entries for the search."""
    shutil.copytree(root / "_proc", folder / "project")
    site = folder / "site"
    command = ["quarto", "render", *names, "--no-cache", "--no-clean", "--output-dir", site]
    done = subprocess.run(command, cwd=folder / "project", capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    if "index.ipynb" not in names:
        (site / "index.html").unlink(missing_ok=True)  # Quarto's own, which redirects
    for partial in ("sitemap.xml", "robots.txt"):  # of these pages only
        (site / partial).unlink(missing_ok=True)
    for name in names:
        finish_page(site, root / "nbs", Path(name))
    return json.loads((site / "search.json").read_bytes())


def build(root: Path, only_manual: bool = False) -> list[str]:
    """Bring _docs/ up to date, and return the pages that were rendered."""
    subprocess.run([Path(sys.executable).with_name("nbdev-proc-nbs")], cwd=root, check=True, stdout=subprocess.DEVNULL)
    site = root / "_docs"
    record = site / ".built.json"
    if not record.is_file():
        shutil.rmtree(site, ignore_errors=True)
    built = json.loads(record.read_bytes()) if record.is_file() else {"pages": {}, "search": []}
    wanted = fingerprints(root)
    pages = {name: each for name, each in built["pages"].items() if wanted.get(name) == each}
    for name in built["pages"].keys() - pages.keys():
        (site / address(name)).unlink(missing_ok=True)
        shutil.rmtree(site / f"{Path(name).with_suffix('')}_files", ignore_errors=True)
    pages = {name: each for name, each in pages.items() if (site / address(name)).is_file()}
    stale = [name for name in wanted if name not in pages and not (only_manual and is_chapter(name))]

    kept = set(map(address, pages))
    search = [entry for entry in built["search"] if re.sub("#.*", "", entry["href"]) in kept]
    workers = min(cpu_count(), 8, len(stale))
    with tempfile.TemporaryDirectory() as scratch:
        tasks = [delayed(render)(root, stale[n::workers], Path(scratch, str(n))) for n in range(workers)]
        for entries in Parallel(max(workers, 1))(tasks):
            search += [entry for entry in entries if not is_chapter(entry["href"])]
        for rendered in Path(scratch).glob("*/site"):
            shutil.copytree(rendered, site, dirs_exist_ok=True)

    index = [manual_entry(entry) for entry in search if not entry["href"].startswith("chapters/")]
    index += [chapter_entry(root / "nbs", Path(name)) for name in wanted if is_chapter(name)]
    (site / "search.json").write_text(json.dumps(index), encoding="utf-8")
    (site / "styles.css").write_bytes((root / "nbs/styles.css").read_bytes() + SCREEN_CSS.encode())
    pages |= {name: wanted[name] for name in stale}
    record.write_text(json.dumps({"pages": pages, "search": search}), encoding="utf-8")
    return stale


if __name__ == "__main__":
    print(f"Rendered {len(build(Path.cwd(), '--manual' in sys.argv))} page(s).")
