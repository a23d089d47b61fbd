"""The examples in the README and the manual work as they are written."""

import gzip
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from functools import partial
from importlib import import_module
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from ase.build import bulk
from typer.testing import CliRunner

from omni_nb.cli import root as command_line
from omni_nb.cliqueflowmer.data.readers import to_cif
from omni_nb.core.report.report_json import read_json
from omni_nb.core.run.settings import load_settings
from omni_nb.offloading import write_examples
from omni_nb.omnimechanism import simulate_log
from omni_nb.site.scoreboard import scoreboard

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "nbs/guide").glob("*.ipynb"))]
TOY = ROOT / "nbs/guide/adding_a_paper.ipynb"
# Appended to an example, so that it takes seconds and downloads nothing. The last of a repeated flag counts.
SMALLER = {
    "ogbench": "--folds 2 --repeats 1 --epochs 1 --no-controls --jobs 1 --data-dir data",
    "cliqueflowmer optimize": "--starts 10 --steps 2 --drafts 1",
    "cliqueflowmer evaluate": "--steps 1 --jobs 1",
    "cliqueflowmer train": "--preset tiny --minutes 0.1",
    "omnimechanism fit": "--base logistic --auditors task --jobs 1",
}
SMALLER_CALLS = {
    "ogbench": {"compare": {"folds": 2, "repeats": 1, "epochs": 1, "controls": False, "jobs": 1}},
    "cliqueflowmer": {"optimize": {"starts": 10, "steps": 2, "drafts": 1}, "evaluate": {"steps": 1, "jobs": 1}},
    "omnimechanism": {"fit": {"base": "logistic", "auditors": "task", "jobs": 1}},
}


def blocks(page, language):
    if page.suffix == ".md":
        text = page.read_text(encoding="utf-8")
    else:
        text = "\n".join(cell.source for cell in nbformat.read(page, 4).cells if cell.cell_type == "markdown")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def lines(page, program):
    """The arguments of each call of `program` in the page's shell examples."""
    text = "".join(blocks(page, "sh")).replace("\\\n", "")
    return [shlex.split(line, comments=True)[1:] for line in text.splitlines() if line.startswith(f"{program} ")]


def write_omics(rng):
    genes = pd.DataFrame(rng.normal(size=(40, 12))).add_prefix("GENE").rename(index="s{}".format)
    clinical = pd.DataFrame({"ER": ["positive", "negative"] * 20, "patient": range(40), "chip": list("aabb") * 10})
    genes.assign(ER=clinical["ER"].to_numpy()).to_csv("cohort.csv", index_label="sample")
    genes.T.to_csv("expression.tsv.gz", sep="\t", index_label="gene")
    clinical.set_index(genes.index).to_csv("clinical.csv", index_label="sample")
    string = {
        "links": ["protein1 protein2 combined_score", *(f"P{n} P{n + 1} 900" for n in range(11))],
        "aliases": ["#string_protein_id\talias\tsource", *(f"P{n}\tGENE{n}\tHGNC" for n in range(12))],
    }
    Path("data").mkdir()
    for name, rows in string.items():
        Path(f"data/9606.protein.{name}.v12.0.txt.gz").write_bytes(gzip.compress("\n".join(rows).encode()))


def write_transcripts(rng):
    examples = write_examples("examples")
    shutil.copy(next(examples.glob("*.jsonl")), "session.jsonl")
    shutil.copytree(examples, ".specstory", ignore=shutil.ignore_patterns("*.jsonl"))
    turns = {
        role: {
            "parent": parent,
            "message": {"author": {"role": role}, "content": {"content_type": "text", "parts": ["Hi"]}},
        }
        for role, parent in (("user", None), ("assistant", "user"))
    }
    with zipfile.ZipFile("export.zip", "w") as archive:
        archive.writestr("conversations.json", json.dumps([{"mapping": turns, "current_node": "assistant"}]))
    people = pd.DataFrame({"participant": [f"p{n}" for n in range(8)], "group": ["short", "long"] * 4})
    people.assign(source=people["participant"] + ".csv", quiz=rng.integers(9, size=8)).to_csv("who.csv", index=False)
    Path("study").mkdir()
    for size, person in enumerate(people["participant"], 2):
        Path(f"study/{person}.csv").write_text(f"actor,text,counterfactual_steps\nhuman,Ask,\nai,Write,{size}\n")
    shutil.copytree("study", "transcripts")


def write_crystals(rng):
    formulas = [metal + halogen for metal in ("Li", "Na", "K", "Rb", "Cs") for halogen in ("F", "Cl", "Br", "I")]
    salts = [bulk(name, "rocksalt", a=side) for name in formulas for side in (5.5, 6)]
    cifs = [to_cif(salt) for salt in salts]
    numbers = {"modulus": [salt.get_masses().mean() for salt in salts], "formation_energy_per_atom": -rng.random(40)}
    pd.DataFrame({"cif": cifs} | numbers).to_csv("table.csv", index=False)
    Path("my_cifs").mkdir()
    Path("my_cifs/salt.cif").write_text(cifs[0])


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Simulated files, under the names that the examples use."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMNI_NB_CACHE", str(tmp_path / "cache"))
    for write in (write_omics, write_transcripts, write_crystals):
        write(np.random.default_rng(0))
    simulate_log(300).to_csv("log.csv", index=False)
    simulate_log(5, seed=1).to_csv("cases.csv", index=False)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if lines(page, "omni-nb") and page != TOY], ids=lambda page: page.stem
)
def test_commands(page, files, monkeypatch):
    """Whole studies take too long here, so their options are checked and their plan is made, but not run."""
    plan, plans = command_line._plan, []
    monkeypatch.setattr(command_line, "_plan", lambda *given, **flags: plans.append(plan(*given, **flags)) or [])
    for words in lines(page, "omni-nb"):
        words = ["table.csv" if word == "mp20" else word for word in words]
        assert "--model-url" not in words or "--preview" in words  # which sends nothing
        smaller = SMALLER.get(" ".join(words[:2]), SMALLER.get(words[0], "")).split()
        done = CliRunner().invoke(command_line.app, [*words, *smaller], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        if words[0] in ("reproduce", "verify"):
            assert plans.pop()
        elif words[0] == "notebooks":
            assert Path(words[1], "index.ipynb").is_file()
        else:
            assert Path(words[words.index("--out") + 1], "report.html").is_file()


@pytest.mark.parametrize("paper", load_settings().names("papers"))
def test_five_lines_do_a_papers_main_job(paper, files, capsys, monkeypatch):
    package = import_module(f"omni_nb.{paper}")
    for name, options in SMALLER_CALLS.get(paper, {}).items():
        monkeypatch.setattr(package, name, partial(getattr(package, name), **options))
    code = blocks(ROOT / f"nbs/guide/{paper}.ipynb", "python")[0]
    assert len(code.strip().splitlines()) <= 5
    exec(code, {})
    assert capsys.readouterr().out and len(list(Path().glob("*/report.html"))) == 1


def test_make_targets_exist():
    for words in {tuple(words) for page in PAGES for words in lines(page, "make")}:
        assert subprocess.run(["make", "--dry-run", *words], cwd=ROOT, capture_output=True).returncode == 0, words


def test_the_readme_links_to_every_page_and_to_nothing_missing():
    links = set(re.findall(r"\]\((?!https?:)([^)#]+)", PAGES[0].read_text(encoding="utf-8")))
    assert {str(page.relative_to(ROOT)) for page in PAGES[1:]} <= links
    assert not [link for link in links if not (ROOT / link).exists()]


def test_a_fifth_paper_needs_no_change_to_core(tmp_path, monkeypatch):
    def notebook(name, sources):
        (path := tmp_path / "nbs" / name).parent.mkdir(parents=True, exist_ok=True)
        cells = [nbformat.v4.new_code_cell(source.strip()) for source in sources]
        cells[0].metadata["tags"] = ["parameters"] * ("/" not in name)
        nbformat.write(nbformat.v4.new_notebook(cells=cells), path)

    def run(program, *words):
        command, environment = [Path(sys.executable).with_name(program), *words], {"PYTHONPATH": str(tmp_path)}
        done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    monkeypatch.chdir(tmp_path)
    target, definition, public, *study = blocks(TOY, "python")
    notebook("medians/00_errors.ipynb", [target, definition])
    notebook("05_medians.ipynb", study)
    shutil.copy(ROOT / "pyproject.toml", ".")
    run("nbdev-export")
    shutil.copytree(ROOT / "omni_nb/core", "omni_nb/core")
    shutil.copytree(ROOT / "omni_nb/cli", "omni_nb/cli")
    shutil.copy(ROOT / "omni_nb/__init__.py", "omni_nb")
    Path("omni_nb/medians/__init__.py").write_text(public)
    settings = re.sub(r"(?m)^papers = .*", r"\g<0>, medians", (ROOT / "settings.ini").read_text(encoding="utf-8"))
    Path("settings.ini").write_text(f"{settings}\n{blocks(TOY, 'ini')[0]}", encoding="utf-8")

    for words in lines(TOY, "omni-nb"):
        run("omni-nb", *words)
    assert [claim["verdict"] for claim in read_json(Path("reports/medians/results.json"))["claims"]] == ["supported"]
    assert "Does the median beat the mean? | 1 supported" in scoreboard(load_settings())[0].data


def test_the_site_check_finds_broken_links_and_loads_from_the_network(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools")
    site_faults = import_module("check_site").site_faults
    (tmp_path / "a.html").write_text('<h1 id="top"><a href="a.html#top"><a href="https://example.org">')
    assert not list(site_faults(tmp_path))
    (tmp_path / "b.html").write_text('<a href="a.html#end"><a href="c.html"><script src="//example.org/x.js">')
    (tmp_path / "style.css").write_text("@import url(https://example.org/font.css);")
    assert len(list(site_faults(tmp_path))) == 4
