import numpy as np
import pandas as pd
import pytest

from omni_nb.ogbench.data.reader import read_cohort


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("numbered", [False, True])
def test_a_sheet_is_joined_by_id(table, tmp_path, transposed, numbered):
    table = table.set_axis(range(100, 148)) if numbered else table
    genes = table.drop(columns="status")
    (genes.T if transposed else genes).to_csv(tmp_path / "matrix.csv")
    table[["status"]].iloc[:0:-1].rename_axis("barcode").to_csv(tmp_path / "sheet.csv")
    cohort = read_cohort(tmp_path / "matrix.csv", "status", tmp_path / "sheet.csv")
    np.testing.assert_allclose(cohort.features, genes[1:])
    assert cohort.labels.tolist() == table["status"][1:].tolist() and cohort.left_out[0][0] == str(table.index[0])


def test_ids_in_another_case_and_names_in_the_last_column(table):
    matrix = table.drop(columns="status").T.rename(columns=str.upper)
    matrix.loc["Total"] = matrix.sum()
    cohort = read_cohort(matrix.assign(gene=matrix.index).reset_index(drop=True), "status", table[["status"]][::-1])
    assert cohort.labels.tolist() == table["status"].tolist() and cohort.features["g3"].tolist() == table["g3"].tolist()
    assert "'Total'" in cohort.notes[-1] and "Total" not in cohort.features


@pytest.mark.parametrize("header", ["", "Unnamed: 0", "Patient ID", "number"])
def test_row_numbers_are_not_features(table, header):
    table = table.reset_index(drop=True)
    table.insert(0, header, range(1, 49))
    assert read_cohort(table, "status", exclude=["g0"]).features.shape == (48, 11)


def test_a_copy_of_the_label_is_left_out_and_a_feature_called_x_is_kept(table):
    cohort = read_cohort(table.rename(columns={"g0": "X"}).assign(ill=1 * (table["status"] == "sick")), "status")
    assert "X" in cohort.features and "ill" not in cohort.features and "'ill'" in cohort.notes[-1]


def test_the_table_is_not_changed_and_gaps_in_labels_are_reported(table):
    table.loc[["s0", "s1"], "status"] = [None, " Sick"]
    before = table.copy()
    cohort = read_cohort(table, "status")
    assert cohort.describe()["classes"] == "sick (23), well (24)" and "1 sample(s) have no" in cohort.notes[0]
    pd.testing.assert_frame_equal(table, before)


def test_a_real_cohort_with_repeated_symbols_and_a_rare_class(omics):
    files = [omics / f"lapointe_prostate_{part}.csv.gz" for part in ("expression", "samples")]
    cohort = read_cohort(files[0], "status", files[1], batch="ChipType")
    assert cohort.features.shape == (112, 2000) and cohort.describe()["classes"] == "L (9), N (41), T (62)"
