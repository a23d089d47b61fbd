"""Files past the limits are refused quickly, and large ones read as small ones do."""

import gzip
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from omni_nb import InputError
from omni_nb.cliqueflowmer.data.readers import read_structures
from omni_nb.core.io import files, matrices, tables
from omni_nb.core.io.numbers import numeric_columns
from omni_nb.core.io.tables import read_table
from omni_nb.core.io.texts import read_text
from omni_nb.core.report.page import Section
from omni_nb.core.report.report import Report
from omni_nb.offloading import score


@pytest.mark.parametrize("read", [read_table, read_structures, score])
def test_an_archive_that_unpacks_too_far(read, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "ANY_RATIO_BELOW", 10**6)
    (tmp_path / "a.cif.gz").write_bytes(gzip.compress(b"0" * 10**7))
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("conversations.json", b" " * 10**7)
    for name in ("a.cif.gz", "a.zip"):
        with pytest.raises(InputError, match="over 200 times"):
            read(tmp_path / name)
    (tmp_path / "b.cif.gz").write_bytes(gzip.compress(gzip.compress(b"actor\nai\n")))
    with pytest.raises(InputError):
        read(tmp_path / "b.cif.gz")


@pytest.mark.parametrize("writer", ["to_csv", "to_parquet", "to_excel"])
def test_too_many_cells(writer, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MOST_CELLS", 20)
    getattr(pd.DataFrame(np.ones((9, 4)), columns=list("abcd")), writer)(path := tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="over 20 cells"):
        read_table(path)


def test_a_workbook_s_far_formatted_cell_costs_nothing(tmp_path):
    book = openpyxl.Workbook()
    for row in (["a", "b"], [1, 2.5]):
        book.active.append(row)
    book.active["XFD200000"].number_format = "0.0"
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx").values.tolist() == [["1", "2.5"]]


def test_deep_json_is_a_damaged_line(tmp_path):
    (tmp_path / "a").write_text('{"type": "user", "message": {"content": "Go"}}\n' + "[" * 10**5 + "]" * 10**5)
    assert score(tmp_path / "a").table["skipped_lines"].item() == 1


def test_too_many_atoms_marks_that_structure(tmp_path):
    poscar = "Na\n1\n3 0 0\n0 3 0\n0 0 3\nNa\n{}\nDirect\n0 0 0\n"
    for name, count in {"a.vasp": 10**12, "b.vasp": 1}.items():
        (tmp_path / name).write_text(poscar.format(count))
    assert [entry.problem for entry in read_structures(tmp_path)] == ["more than 10,000 atoms", ""]


CELLS = st.sampled_from(
    ["1.5", "2", "-3e2", "NA", "", "-", "1,5", "0,25", "1,234", "007", "x", " 4 ", "inf", "−1", "1_0"]
)


@pytest.mark.parametrize("wide", [1, 1000], ids=["wide", "tall"])
@given(
    st.lists(CELLS, min_size=3, max_size=3),
    st.lists(st.tuples(st.integers(0, 29), st.integers(0, 2), CELLS), max_size=3),
)
def test_a_large_table_reads_as_a_small_one(tmp_path_factory, wide, usual, changes):
    rows = [list(usual) for _ in range(30)]
    for row, column, cell in changes:
        rows[row][column] = cell
    path = tmp_path_factory.getbasetemp() / "large"
    path.write_text("id;a;b;c\n" + "".join(f"s{n};{';'.join(row)}\n" for n, row in enumerate(rows)), encoding="utf-8")

    def outcome(head):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(tables, "LARGE_BYTES", head)
            patch.setattr(matrices, "WIDE", wide)
            try:
                numbers, text = numeric_columns(tables.parse_table(read_text(path), is_text=lambda name: False), "")
            except InputError:
                return "refused"
        return numbers.to_csv(), list(text)

    late_comma = any("," in cell for *_, cell in changes)  # the first rows decide what a comma means
    assert outcome(1) in [outcome(10**6), *["refused"] * late_comma]


def test_no_formula_reaches_a_spreadsheet(tmp_path):
    cells = ["=1+1", " =A1", "@SUM(A1)", "+1+1", "-cmd|x!A0", "-ve", "+/-", "-1.5"]
    report = Report("Text")
    report.add(Section("a", "A", "", pd.DataFrame({"=name": cells, "kind": pd.Categorical(cells)})))
    report.write(tmp_path / "out")
    saved = pd.read_csv(tmp_path / "out/tables/a.csv")
    assert saved["'=name"].tolist() == saved["kind"].tolist() == [*("'" + cell for cell in cells[:5]), *cells[5:]]
