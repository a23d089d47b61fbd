"""Report folders."""

from pathlib import Path

import pandas as pd
import pytest

from omni_nb import InputError, RunError
from omni_nb.core.io.records import sha256
from omni_nb.core.report.page import Section
from omni_nb.core.report.report import Report
from omni_nb.core.report.report_json import read_json
from omni_nb.core.report.style import chart


def report_with(name, text="x"):
    with chart(text) as (figure, axes):
        axes.set_xlabel(text)
    return Report(text, answer=[text], sections=[Section(name, text, text, pd.DataFrame({"a": [text, "-1"]}), figure)])


def test_a_new_report_replaces_our_files_and_keeps_the_users(tmp_path):
    out = tmp_path / "out"
    report_with("old").write(out)
    (out / "tables/mine.csv").write_text("mine")
    (out / "link").symlink_to(tmp_path)
    report_with("new").write(out)
    assert sorted(path.name for path in (out / "tables").iterdir()) == ["mine.csv", "new.csv"]
    assert (out / "link").is_symlink() and list(tmp_path.iterdir()) == [out]
    outputs = read_json(out / "manifest.json")["outputs"]
    assert "tables/mine.csv" not in outputs and all(sha256(out / name) == digest for name, digest in outputs.items())
    with pytest.raises(InputError, match="would be overwritten"):
        report_with("mine").write(out)
    assert (out / "tables/mine.csv").read_text() == "mine" and (out / "tables/new.csv").exists()


@pytest.mark.parametrize("name, content", [("thesis.tex", ""), ("manifest.json", '{"name": "a web app"}')])
def test_someone_elses_folder_is_refused(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match="folder"):
        report_with("a").write(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_failure_between_the_renames_restores_the_earlier_report(tmp_path, monkeypatch):
    report_with("old").write(tmp_path / "out")
    rename = Path.rename

    def failing(path, target):
        if path.name == "new":
            raise OSError(28, "No space left on device")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", failing)
    with pytest.raises(RunError, match="No space"):
        report_with("new").write(tmp_path / "out")
    assert (tmp_path / "out/tables/old.csv").exists() and len(list(tmp_path.iterdir())) == 1


def test_text_stays_text(tmp_path):
    report_with("a", r"=<script>$\bad{$ 5%").write(tmp_path / "out", latex=True)
    assert "<script>" not in (tmp_path / "out/report.html").read_text()
    assert (tmp_path / "out/tables/a.csv").read_text() == "a\n'=<script>$\\bad{$ 5%\n-1\n"
    assert r"5\%" in (tmp_path / "out/tables/a.tex").read_text()
    assert (tmp_path / "out/figures/a.pdf").read_bytes().startswith(b"%PDF")


def test_a_metric_must_be_a_number():
    with pytest.raises(RunError, match="f1.gcn"):
        Report("a").record("f1", {"gcn": float("nan")}, 0.1)


def test_the_page_counts_the_rows_that_it_shows_and_has_no_empty_section(tmp_path):
    table = pd.DataFrame({"a": range(19)})
    sections = [Section("long", "Long", "", table, rows=15), Section("file", "Only a file", "Why.", table, rows=0)]
    Report("Title", {"require": ["Li", "O"]}, sections=sections).write(tmp_path / "out")
    page = (tmp_path / "out/report.html").read_text()
    assert 'The first 15 are shown. The whole table has 19 rows: <a href="tables/long.csv">' in page
    assert "<h2>Only a file" not in page and 'href="tables/file.csv"' in page and "require = Li, O;" in page
