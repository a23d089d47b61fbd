"""A user's words and numbers survive a report's tables and figures."""

import shutil
import subprocess
import warnings

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from omni_nb.core.io.spreadsheets import csv_text, guarded, unguarded
from omni_nb.core.io.tables import read_table
from omni_nb.core.report.latex import latex_table, needs_unicode_engine
from omni_nb.core.report.lettering import fitted
from omni_nb.core.report.page import Section
from omni_nb.core.report.report import Report
from omni_nb.core.report.style import chart, draw_intervals

AWKWARD = ["[pilot] 1", "*star", "β-3 ≥ −2", "<4> | 5%", r"a\b ~ ^ & $ # _ {", "two\n\nlines", "Ångström ± µ", "Ω₂"]


@given(st.text("'=+-@(A1 e.", max_size=8))
def test_a_guard_comes_off_again(text):
    assert unguarded(guarded(text)) == text


def test_our_tables_read_back_as_they_were(tmp_path):
    cells = ["@bob.csv", "+AI (timed)", "+A1+B1", "-A1", "'=x", "-ve", "-3", "007"]
    (path := tmp_path / "a.csv").write_text(text := csv_text(pd.DataFrame({"=name": cells, "n": 1})))
    assert text.count("\n'") == 5 and read_table(path)["=name"].tolist() == cells


def test_whole_and_typed_numbers_keep_their_digits():
    table = pd.DataFrame({"id": [20231001.0, 2.0**53, 1234.56789, 1 / 3]})
    assert csv_text(table).split()[1:] == ["20231001", "9007199254740992", "1234.56789", "0.333333"]


def test_latex_has_only_what_pdflatex_reads():
    text = latex_table(pd.DataFrame({"[name]": AWKWARD}))
    assert not needs_unicode_engine(text) and "\n[" not in text and "\n*" not in text and r"$\beta$" in text
    assert latex_table(pd.DataFrame({"a": ["病例"]})).startswith("% This table needs XeLaTeX")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(tmp_path):
    latin = [letter for letter in map(chr, range(33, 0x180)) if not needs_unicode_engine(letter)]
    greek = [chr(code) for code in [*range(0x391, 0x3A2), *range(0x3A3, 0x3AA), *range(0x3B1, 0x3CA)]]
    signs = "≤≠≈≡∼∝∞×⋅÷√∑∂∈′→←↔↑↓ℓ–—‘’“”…•€‰"
    table = latex_table(pd.DataFrame({"[name]": [*AWKWARD, "病例5", "ą", *latin, *greek, signs]}))
    document = r"\documentclass{article}\usepackage{booktabs,longtable}\begin{document}" + table + r"\end{document}"
    (tmp_path / "a.tex").write_text(document, encoding="utf-8")
    done = subprocess.run(["pdflatex", "-interaction=batchmode", "a.tex"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, (tmp_path / "a.log").read_text(errors="replace")


def test_latex_of_a_long_table_has_the_rows_of_the_page(tmp_path):
    Report("A", sections=[Section("a", "", "", pd.DataFrame({"a": range(5000)}), rows=10)]).write(
        tmp_path / "out", True
    )
    assert (tmp_path / "out/tables/a.tex").read_text().count(r"\\") == 11


@given(st.lists(st.text("ab ", max_size=3), unique=True))
def test_shortened_labels_stay_distinct(middles):
    labels = fitted([f"{'word ' * 30}{middle}{'word ' * 30}" for middle in middles], 40)
    assert len(set(labels)) == len(middles) and all(len(label) < 130 for label in labels)


def test_long_labels_and_missing_glyphs_give_no_raw_warning(tmp_path):
    names = [
        "How much did you rely on it? " * 6 + end for end in ("timed", "untimed", "\U00013000\U0010fffd\U00016a40")
    ]
    with warnings.catch_warnings(action="error"):
        with chart("A", height=1.8) as (figure, axes):
            draw_intervals(axes, pd.DataFrame({"x": 1, "low": 0, "high": 2}, names), "x", "Difference")
        Report("A", sections=[Section("a", "", "", figure=figure)]).write(tmp_path / "out")
    assert axes.get_position().width > 0.4 and axes.get_yticklabels()[1].get_text().endswith("untimed")
    assert (tmp_path / "out/report.html").read_text().count("No installed font") == bool(figure.lacking)
