import gzip
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from omni_nb import InputError, table_encoding
from omni_nb.core.io.numbers import numeric_columns
from omni_nb.core.io.sheets import open_sheet
from omni_nb.core.io.tables import read_table

CLEAN = "id,a,b\nsé,1.5,2\nt,,-3.25\n"
SAVED_AS = {
    "clean": CLEAN.encode(),
    "tabs": CLEAN.replace(",", "\t").encode(),
    "spaces": 'id a b\n"sé" 1.5 2\n"t" NA -3.25\n'.encode(),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ",").encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "title": ("Results, final\n\n" + CLEAN).encode(),
    "padded title": ("Results,,\n,,\n" + CLEAN + ",,\n").encode(),
    "stray spaces": CLEAN.replace(",", " , ").encode(),
    "trailing separator": CLEAN.replace("\n", ",\n").encode(),
    "missing": CLEAN.replace(",,", ",#N/A,").encode(),
    "dash": CLEAN.replace(",,", ",-,").encode(),
    "row names from R": CLEAN.removeprefix("id,").encode(),
}


def check(path):
    numbers, text = numeric_columns(read_table(path), "file")
    assert list(numbers) == ["a", "b"] and text.to_numpy().ravel().tolist() == ["sé", "t"]
    np.testing.assert_array_equal(numbers, [[1.5, 2], [np.nan, -3.25]])


@pytest.mark.parametrize("form", SAVED_AS)
def test_text_as_people_save_it(form, tmp_path):
    (tmp_path / "t").write_bytes(SAVED_AS[form])
    check(tmp_path / "t")


def test_one_column_with_row_names(tmp_path):
    pd.DataFrame({"a": ["x", "y"]}).to_csv(tmp_path / "t")
    assert read_table(tmp_path / "t")["a"].tolist() == ["x", "y"]


@pytest.mark.parametrize("writer, name", [("to_excel", "t.xlsx"), ("to_parquet", "t.parquet")])
def test_binary_formats(writer, name, tmp_path):
    table = pd.DataFrame({"a": [1.5, None], "b": [2, -3.25]}, index=["sé", "t"])
    getattr(table, writer)(tmp_path / name)
    check(tmp_path / name)


@pytest.mark.parametrize(
    "content, message",
    [
        (b"a,b\n1,2\n3,oops\n5,6\n", "row 3, column 'b': 'oops'"),
        (b"a,b\n1,2\n3,inf\n", "row 3, column 'b'"),
        (b'a,b\n1,"1,234"\n3,"5,678"\n', "row 2, column 'b': '1,234'"),
        (b"a,b\n1,2\n3\n5,6\n", "row 3: 1 cells"),
        (b'a,b\n1,"2\n3,4\n', "quotation"),
        (b"", "is empty"),
        (gzip.compress(b"a,b\n1,2\n", mtime=0)[:-5], "damaged"),
        (b"PAR1 cut short", "cannot be opened"),
        (b"\x89PNG\0\0", "not a text table"),
    ],
)
def test_faults_are_named(content, message, tmp_path):
    (tmp_path / "t").write_bytes(content)
    with pytest.raises(InputError, match=message):
        numeric_columns(read_table(tmp_path / "t"), "file")


@given(st.binary(max_size=40) | st.text('a1,.;\t\n\r" -', max_size=40).map(str.encode))
def test_any_bytes_give_a_table_or_our_error(tmp_path_factory, content):
    (path := tmp_path_factory.getbasetemp() / "fuzz").write_bytes(content)
    with suppress(InputError):
        table = read_table(path)
        assert sum(part.shape[1] for part in numeric_columns(table, "file")) == table.shape[1]


@pytest.mark.parametrize("encoding, word", [("shift_jis", "病例、腫瘍"), ("cp1251", "опухоль"), ("utf-16-le", "bénin")])
def test_any_other_encoding_can_be_named(encoding, word, tmp_path):
    (path := tmp_path / "t").write_text(f"id,grade\nA,{word}\n", encoding=encoding)
    if encoding != "cp1251":  # which is valid Windows-1252 too
        with pytest.raises(InputError, match="--encoding"):
            read_table(path)
    with table_encoding(encoding):
        assert read_table(path)["grade"].item() == word
    with table_encoding("klingon"), pytest.raises(InputError, match="no encoding"):
        read_table(path)


def test_qualtrics_rows_and_remarks_are_skipped(tmp_path):
    rows = ["x,y", "How old?,How tall?", '"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"', "1,2", "3,4"]
    (path := tmp_path / "t").write_text("\n".join(rows))
    for source in (path, pd.read_csv(path)):
        sheet = open_sheet(source, "log")
        assert sheet.required_numbers("x").tolist() == [1, 3] and "Qualtrics" in sheet.notes[0]
    path.write_text("id,x\n#1,5\n# a remark\n#2,6\n")
    assert read_table(path)["id"].tolist() == ["#1", "#2"]


def test_a_frame_s_index_and_arrow_columns_are_plain_columns():
    frame = pd.DataFrame({"who": ["a", "b"], "visit": [1, 2], "id": pd.array([2**60 + 1, None]), "x": [0.5, None]})
    sheet = open_sheet(frame.convert_dtypes(dtype_backend="pyarrow").set_index(["who", "visit"]), "log")
    assert sheet.names("who").tolist() == ["a", "b"] and sheet.names("id").tolist() == [str(2**60 + 1), None]
    np.testing.assert_array_equal(sheet.numbers("x"), [0.5, np.nan])


@pytest.mark.parametrize("low, high", [(1, 20), (50, 999), (0, 2000)])
@given(st.integers(0, 1000), st.integers(1, 3))
def test_measurements_are_not_taken_for_thousands(low, high, seed, decimals):
    table = pd.DataFrame(np.random.default_rng(seed).uniform(low, high, (30, 8)).round(decimals))
    assert numeric_columns(table.assign(weight=range(100, 130)), "file")[0].shape == (30, 9)


def test_one_column_is_not_split_at_its_spaces(tmp_path):
    (tmp_path / "t").write_text("file\nmy salt.cif\nother one.cif\nthird one.cif\n")
    assert read_table(tmp_path / "t")["file"].tolist() == ["my salt.cif", "other one.cif", "third one.cif"]
