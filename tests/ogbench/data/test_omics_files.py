"""Omics files as people save them. Each must give the clean file's cohort, or say why not."""

from contextlib import nullcontext, suppress

import h5py
import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import sparse

from omni_nb import InputError
from omni_nb.core.io import tables
from omni_nb.ogbench.data import h5ad
from omni_nb.ogbench.data.interactions import load_interactions
from omni_nb.ogbench.data.reader import read_cohort
from omni_nb.scale.samples import cohort_table, write_geo, write_h5ad

CLEAN = cohort_table(6, 30).rename(columns={"gene0": "SEPT2", "gene1": "MARCH5"})


VALUES = CLEAN.drop(columns="label")


def geo_saved_again(path, save):
    write_geo(path, CLEAN)
    save(pd.read_csv(path, sep="\t", names=range(31), dtype=str))


def check(cohort):
    pd.testing.assert_frame_equal(
        cohort.features, VALUES, check_names=False, check_index_type=False, check_column_type=False
    )
    assert cohort.labels.tolist() == CLEAN["label"].tolist()


@pytest.mark.parametrize("head", [1, 10**6], ids=["large", "small"])
@pytest.mark.parametrize(
    "write",
    [
        lambda path: CLEAN.to_csv(path),
        lambda path: CLEAN.to_csv(path, sep=";", decimal=",", encoding="utf-16"),
        lambda path: CLEAN.T.to_csv(path),
        lambda path: CLEAN.assign(site="north").T.iloc[[6, 7, *range(6)]].to_excel(path),
        lambda path: CLEAN.rename(columns={"SEPT2": "2-Sep", "MARCH5": "Mar-05"}).to_csv(path),
        lambda path: CLEAN.rename(columns={"SEPT2": pd.Timestamp("2024-09-02")}).T.to_excel(path),
        lambda path: write_geo(path, CLEAN),
        lambda path: write_h5ad(path, CLEAN),
        lambda path: geo_saved_again(path, lambda rows: rows.to_csv(path, header=False, index=False)),
        lambda path: geo_saved_again(
            path, lambda rows: rows.to_csv(path, sep=";", header=False, index=False, quoting=1)
        ),
        lambda path: geo_saved_again(path, lambda rows: rows.to_excel(path, header=False, index=False)),
    ],
    ids=[
        "rows",
        "commas",
        "label in a row",
        "text in rows",
        "dates",
        "real dates",
        "geo",
        "h5ad",
        "geo ,",
        "geo ;",
        "geo xlsx",
    ],
)
def test_the_same_cohort(write, head, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "LARGE_BYTES", head)
    write(tmp_path / "file.xlsx")
    check(read_cohort(tmp_path / "file.xlsx", "Label"))


def test_dates_meet_the_graph_and_ambiguous_ones_are_named(tmp_path):
    cohort = read_cohort(CLEAN.rename(columns={"SEPT2": "2-Sep", "gene2": "1-Mar"}), "label")
    assert "'1-Mar' may be MARCH or MARC" in " ".join(cohort.notes)
    (tmp_path / "edges").write_text("a,b\nSEPTIN2,gene3\ngene4,5-Mar\n")
    edges = load_interactions(tmp_path / "edges").best_match(cohort.identifiers)
    assert edges.values.tolist() == [["SEPT2", "gene3"], ["gene4", "MARCH5"]]


def test_geo_with_shifted_characteristics_and_a_cut_table(tmp_path):
    write_geo(path := tmp_path / "series", CLEAN)
    lines = path.read_text().splitlines()
    cells = [
        (f"label: {label}", "") if n % 3 else ("age: 5", f"label: {label}") for n, label in enumerate(CLEAN["label"])
    ]
    lines[2:3] = ["\t".join(["!Sample_characteristics_ch1", *row]) for row in zip(*cells, strict=True)]
    path.write_text("\n".join(lines))
    check(read_cohort(path, "label"))
    path.write_text("\n".join(lines[:-2]))
    with pytest.raises(InputError, match="stops before the end"):
        read_cohort(path, "label")
    check(read_cohort(VALUES.T, "label", samples=path))  # its description is whole


def test_real_series_matrices(omics):
    ovarian = read_cohort(omics / "GSE19161_series_matrix.txt.gz", "event indicator")
    assert ovarian.features.shape == (61, 658) and ovarian.features.loc["GSM475066", "121_at"] == 10.46644783
    assert ovarian.labels[:3].tolist() == ["censored", "censored", "event"]
    trial = read_cohort(omics / "GSE51280_series_matrix.txt.gz", "clinicalbenefit")
    assert trial.features.shape[1] == 123 and trial.features.isna().any().sum() == 14
    with pytest.raises(InputError, match="its table is empty"):
        read_cohort(omics / "GSE99709_series_matrix.txt.gz", "treated with")


def test_h5ad_as_anndata_writes_it(root):
    """By anndata 0.12: a sparse X, categories with a gap, a nullable integer, and symbols in var."""
    cohort = read_cohort(root / "tests/ogbench/data/anndata.h5ad", "status", batch="run")
    assert cohort.labels.tolist() == list("ababa") and cohort.identifiers.tolist() == ["ESR1", "GATA3", "ESR1"]
    assert cohort.features.to_numpy().tolist() == (np.arange(15).reshape(5, 3) % 4).tolist()


def test_h5ad_reads_no_other_file_and_checks_its_indices(tmp_path):
    write_h5ad(tmp_path / "other", CLEAN)
    write_h5ad(path := tmp_path / "own", CLEAN)
    with h5py.File(path, "a") as file:
        del file["X"]
        file["X"] = h5py.ExternalLink(tmp_path / "other", "X")
    with pytest.raises(InputError, match="another file"):
        read_cohort(path, "label")
    with h5py.File(path, "a") as file:
        del file["X"]
        matrix, group = sparse.csc_array(VALUES), file.create_group("X")
        group.attrs.update({"encoding-type": "csc_matrix", "shape": matrix.shape})
        group.update({name: getattr(matrix, name) for name in ("data", "indices", "indptr")})
    check(read_cohort(path, "label"))
    with h5py.File(path, "a") as file:
        file["X/indices"][0] = 10**6
    with pytest.raises(InputError, match="not a whole AnnData"):
        read_cohort(path, "label")


def test_counts_idle_genes_and_a_giveaway_with_gaps():
    counts = (
        np.exp(cohort_table(12, 30).drop(columns="label")).round().assign(flat=0, empty=np.nan, label=CLEAN["label"])
    )
    assert all(each in " ".join(read_cohort(counts, "label").notes) for each in ("raw counts", "'flat', 'empty'"))
    scaled = read_cohort(counts, "label", transform="logcpm")
    assert np.allclose((2**scaled.features - 1).sum(axis=1), 1e6) and "raw counts" not in " ".join(scaled.notes)
    with pytest.raises(InputError, match="below 0"):
        read_cohort(CLEAN.assign(ratio=-1.5), "label", transform="log")
    copy = CLEAN["label"].eq("a").astype(float).mask(CLEAN.index == "s3")
    assert "left out: 'copy'" in " ".join(read_cohort(CLEAN.assign(copy=copy), "label").notes)
    marker = read_cohort(CLEAN.assign(marker=copy + VALUES["gene2"] / 100), "label")
    assert "marker" in marker.features and "perfectly: 'marker'" in " ".join(marker.notes)


@pytest.mark.long
def test_damage_that_would_hang_hdf5(tmp_path, monkeypatch):
    monkeypatch.setattr(h5ad, "TRIAL_SECONDS", 2)
    write_h5ad(path := tmp_path / "a", CLEAN)
    data = path.read_bytes()
    start = data.index(b"GCOL") + 16  # the heap of strings: an object of no size never ends
    path.write_bytes(data[:start] + bytes(16) + data[start + 16 :])
    with pytest.raises(InputError, match="damaged"):
        read_cohort(path, "label")


@pytest.mark.parametrize(
    "write",
    [write_geo, pytest.param(write_h5ad, marks=pytest.mark.long), lambda path, table: table.T.to_csv(path)],
    ids=["geo", "h5ad", "csv"],
)
@settings(max_examples=25)
@example(0, 0, b"")
@given(st.floats(0, 1), st.integers(0, 30), st.binary(max_size=8))
def test_any_damage_gives_a_cohort_or_our_error(tmp_path_factory, write, where, cut, noise):
    write(path := tmp_path_factory.getbasetemp() / "damaged", CLEAN.iloc[:8])
    data = path.read_bytes()
    start = int(where * len(data))
    path.write_bytes(data[:start] + noise + data[start + (len(noise) if write is write_h5ad else cut) :])
    with nullcontext() if path.read_bytes() == data else suppress(InputError):  # an unharmed file must be read
        cohort = read_cohort(path, "label")
        assert len(cohort.features) == len(cohort.labels)
    with suppress(InputError):
        assert load_interactions(path).pairs.shape[1] == 2


@pytest.mark.parametrize("ids", [CLEAN.index, range(1, 31)], ids=["names", "numbers"])
@pytest.mark.parametrize("numbered", ["matrix", "sheet", "matrix sheet"])
@pytest.mark.parametrize("first", [0, 1], ids=["pandas", "R"])
def test_row_numbers_never_join_the_labels(ids, numbered, first, tmp_path):
    table = CLEAN.set_axis(ids).reset_index(names="sample")
    files = {"matrix": table.drop(columns="label"), "sheet": table[["sample", "label"]].sample(frac=1, random_state=0)}
    for name, frame in files.items():
        frame.set_axis(range(first, first + 30)).to_csv(tmp_path / name, index=name in numbered)
    cohort = read_cohort(tmp_path / "matrix", "label", tmp_path / "sheet")
    assert cohort.labels.tolist() == CLEAN["label"].tolist() and list(cohort.features) == list(VALUES)


def test_a_join_that_could_be_by_position_or_go_two_ways_is_refused(tmp_path):
    VALUES.reset_index(drop=True).to_csv(tmp_path / "matrix")
    CLEAN[["label"]].reset_index(drop=True).to_csv(tmp_path / "sheet")
    with pytest.raises(InputError, match="never matched by position"):
        read_cohort(tmp_path / "matrix", "label", tmp_path / "sheet")
    sheet = pd.DataFrame({"tumour": CLEAN.index, "normal": CLEAN.index[::-1], "label": CLEAN["label"].to_numpy()})
    with pytest.raises(InputError, match="'tumour' and 'normal'"):
        read_cohort(VALUES, "label", sheet)


def test_row_numbers_before_the_genes_tallies_after_them_and_remarks_above_the_sheet(tmp_path):
    counts = VALUES.assign(__no_feature=1e6, N_unmapped=1e5).T.reset_index(names="gene")
    counts.to_csv(tmp_path / "matrix")
    sheet = CLEAN[["label"]].to_csv(sep="\t", index_label="SAMPLE_ID")
    (tmp_path / "sheet").write_text(f"#Sample\tStatus\n#The sample\tIts status\n#STRING\tSTRING\n#1\t1\n{sheet}")
    check(cohort := read_cohort(tmp_path / "matrix", "label", tmp_path / "sheet"))
    assert "belong to no gene" in " ".join(cohort.notes)
