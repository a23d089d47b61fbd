"""What a report may replace, and who may read it."""

import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from omni_nb import InputError
from omni_nb.cli.root import app
from omni_nb.core.io.records import file_record
from omni_nb.core.report.destinations import check_destination
from omni_nb.core.report.page import Section
from omni_nb.core.report.released import command_of
from omni_nb.core.report.report import Report

COMMANDS = {
    "ogbench": "ogbench none.csv --label y",
    "ogbench fit": "ogbench fit none.csv --label y",
    "ogbench predict": "ogbench predict none none.csv",
    "offloading score": "offloading score none.csv",
    "offloading track": "offloading track none.jsonl --ledger none.sqlite",
    "offloading compare": "offloading compare none.csv --group y",
    "cliqueflowmer train": "cliqueflowmer train none.csv --target y",
    "cliqueflowmer train --head": "cliqueflowmer train none.csv --target y --head",
    "cliqueflowmer discover": "cliqueflowmer discover --templates none.csv",
    "cliqueflowmer optimize": "cliqueflowmer optimize",
    "cliqueflowmer evaluate": "cliqueflowmer evaluate none.cif",
    "omnimechanism fit": "omnimechanism fit none.csv --label y --method m --response r --context x",
    "omnimechanism plan": "omnimechanism plan none.csv --probabilities p --budget 0.1",
    "omnimechanism monitor": "omnimechanism monitor none none.csv",
    "omnimechanism decide": "omnimechanism decide none none.csv --cost a=1",
}


def report(command="a", text="x", **more):
    return Report(text, sections=[Section("t", "", "", pd.DataFrame({"a": [text]}))], command=command, **more)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def mode(path):
    return path.stat().st_mode & 0o777


def refusal(words):
    error = CliRunner().invoke(app, words).exception
    assert isinstance(error, InputError)
    return str(error)


@pytest.mark.parametrize("command", COMMANDS)
def test_no_command_replaces_another_s_work(command, tmp_path):
    for number, other in enumerate(COMMANDS.keys() - {command}):
        report(other).write(out := tmp_path / str(number))
        before = contents(out)
        assert f"'omni-nb {other}'" in refusal([*COMMANDS[command].split(), "--out", str(out)])
        with pytest.raises(InputError, match="same command"):
            report(command).write(out)
        assert contents(out) == before


def test_a_manifest_without_a_command_is_known_by_its_title(root, tmp_path):
    for path in (root / "reports").rglob("manifest.json"):
        manifest = json.loads(path.read_text()) | {"command": None}
        verb = "bench" if "bench" in path.parts[-3:] else "reproduce"
        if path.parent.name in ("ogbench", "offloading", "cliqueflowmer", "omnimechanism", "scale"):  # later ones say
            assert command_of(manifest, tmp_path) == f"{verb} {path.parent.name}"
    report("", "A model of band_gap").write(out := tmp_path / "out")
    with pytest.raises(InputError, match="cliqueflowmer train"):
        check_destination(out, "cliqueflowmer optimize")
    report("cliqueflowmer train").write(out)


@pytest.mark.parametrize("name", ["tables/t.csv", "report.html", "results.json"])
def test_an_edited_file_is_never_replaced(name, tmp_path):
    report().write(out := tmp_path / "out")
    (out / name).write_bytes(b"mine" + (out / name).read_bytes())
    with pytest.raises(InputError, match=f"'{name}' changed"):
        report().write(out)
    (out / name).rename(out / "moved")
    report().write(out)
    assert (out / "moved").read_bytes().startswith(b"mine")


def test_another_run_s_page_is_no_edit(tmp_path):
    """Git brings a new manifest, and leaves the page."""
    for name in "ab":
        report(text=name).write(tmp_path / name)
    shutil.copy(tmp_path / "a/report.html", tmp_path / "b")
    report(text="replaced").write(tmp_path / "b")
    assert "replaced" in (tmp_path / "b/report.html").read_text()


def test_a_file_that_the_run_reads_is_never_replaced(tmp_path):
    report("cliqueflowmer optimize").write(out := tmp_path / "out")
    (link := tmp_path / "link").symlink_to(out / "tables/t.csv")
    for read in (out, out / "tables", link):
        assert "This run reads" in refusal(["cliqueflowmer", "optimize", str(read), "--out", str(out)])
    with pytest.raises(InputError, match="This run reads"):
        report("cliqueflowmer optimize", inputs={"a": file_record(link)}).write(out)
    (out / "mine.csv").write_text("mine")
    report("cliqueflowmer optimize", inputs={"a": file_record(out / "mine.csv")}).write(out)
    assert (out / "mine.csv").read_text() == "mine"


def test_nothing_becomes_more_readable(tmp_path):
    (out := tmp_path / "out").mkdir(0o700)
    report().write(out)
    (out / "notes").mkdir(0o700)
    (out / "tables/t.csv").chmod(0o600)
    report().write(out)
    assert [mode(out), mode(out / "notes"), mode(out / "tables/t.csv")] == [0o700, 0o700, 0o600]
    (shared := tmp_path / "shared").mkdir()
    shared.chmod(0o755)
    for folder in (shared, tmp_path / "new"):
        report(private=True).write(folder)
    assert [mode(shared), mode(tmp_path / "new"), mode(shared / "tables/t.csv")] == [0o755, 0o700, 0o600]


def test_litter_is_passed_over_and_anything_else_is_named(tmp_path):
    for name in (".DS_Store", "thesis.tex"):
        (tmp_path / name).touch()
    with pytest.raises(InputError, match="holds 'thesis.tex', and"):
        report().write(tmp_path)
    (tmp_path / "thesis.tex").unlink()
    report().write(tmp_path)
    assert (tmp_path / ".DS_Store").exists()


def test_a_mount_point_is_refused_with_a_folder_that_works(tmp_path, monkeypatch):
    monkeypatch.setattr(os.path, "ismount", lambda path: Path(path) == tmp_path)
    assert str(tmp_path / "report") in refusal([*COMMANDS["ogbench"].split(), "--out", str(tmp_path)])
    report().write(tmp_path / "report")


def test_no_home_folder_or_stray_byte_reaches_the_page(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/home/someone")
    said = "/home/someone/b\udce9ta.csv"
    Report("A", {"cache": said}, warnings=[f"Cannot read {said}."]).write(tmp_path / "out")
    for name in ("report.html", "manifest.json"):
        text = (tmp_path / "out" / name).read_text()
        assert "someone" not in text and "~/b\ufffdta.csv" in text
