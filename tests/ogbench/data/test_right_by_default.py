"""Invented cohorts on which the obvious reading gives a wrong score. Each gives the right one, or names the cause."""

from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from omni_nb import InputError
from omni_nb.ogbench import ElasticNetClassifier, compare
from omni_nb.ogbench.data.reader import read_cohort
from omni_nb.ogbench.method.protocol import Protocol, make_folds

CASES = Path(__file__).with_name("cases")


SHORT = {"folds": 4, "repeats": 1}


TABLE = pd.read_csv(CASES / "cohort.csv")


GENES = ["G1", "G2", "G3", "G4"]


def run(matrix, samples=None, label="status", **options):
    matrix, samples = (CASES / each if isinstance(each, str) else each for each in (matrix, samples))
    return compare(matrix, label, samples=samples, models="elastic_net", jobs=1, progress=False, **options)


def is_the_clean_cohort(cohort):
    clean = TABLE.set_index("sample").loc[cohort.features.index]
    np.testing.assert_array_equal(cohort.features, clean[GENES])
    return cohort.labels.tolist() == clean["status"].tolist() and len(clean) == 24


def share_folds(cohort, names):
    folds = make_folds(cohort, Protocol(3, 1))
    names = np.asarray(names)
    return all(not set(names[fold.train]) & set(names[fold.test]) for fold in folds)


@pytest.mark.parametrize(
    "matrix, samples, options, score",
    [
        ("matrix.csv", "samples.csv", {}, 0.910),
        ("from_r.csv", "hyphens.csv", {}, 0.910),
        ("matrix.csv", "qiime_metadata.tsv", {}, 0.910),
        ("matrix.csv", "lanes.csv", {}, 0.910),
        ("cohort.csv", None, SHORT, 0.914),
        ("expression.csv", "clinical.csv", SHORT, 0.914),
        ("visits.csv", None, {}, 0.325),
        ("visits.csv", None, {"exclude": "patient"}, 0.325),
        ("chips.csv", None, {"batch": "chip"}, 0.317),
        ("chips.csv", None, {}, 0.317),
        ("recoded.csv", None, {}, 0.453),
        ("depth.csv", None, {}, 0.431),
        ("depth.csv", None, {"transform": "none"}, 0.898),
        ("not_available.csv", None, {}, 0.950),
    ],
)
def test_the_right_score(matrix, samples, options, score):
    assert run(matrix, samples, **options).scores["macro_f1"].item() == pytest.approx(score, abs=0.0006)


@pytest.mark.parametrize("matrix", ["featurecounts.txt", "long_cell.tsv.gz", "layers_only.h5ad"])
def test_what_is_not_used_is_no_reason_to_refuse(matrix):
    cohort = read_cohort(CASES / matrix, "status", None if "h5ad" in matrix else CASES / "samples.csv")
    assert cohort.features.shape == (24, 40) and not cohort.left_out


@pytest.mark.parametrize(
    "matrix, samples, label, message",
    [
        ("thousands.csv", None, "status", r"row 2, column 'G3': '1.192'.*thousands"),
        (pd.read_csv(CASES / "thousands.csv", sep=";").assign(rin=np.linspace(6, 9, 40)), None, "status", "thousands"),
        ("matrix.csv", "genotypes.csv", "genotype", "'null' in 'genotype' may be a class"),
        (TABLE.assign(status=["Unknown", *TABLE["status"][1:]]), None, "status", "'Unknown'"),
        (TABLE.assign(status=["tumuor", *TABLE["status"][1:]]), None, "status", "misspelling of 'tumour'"),
        ("second_sheet.xlsx", None, "status", "only its first sheet.*and not '"),
        ("cohort.csv", None, "statsu", r"Did you mean 'status'\? Choose from: [^.]*\.$"),
        (TABLE.set_index("sample").T, None, "statsu", "Unknown row 'statsu'.*Did you mean 'status'"),
        (
            TABLE[GENES].set_axis(TABLE["sample"]),
            pd.concat([TABLE, TABLE[:1].assign(status="x")]),
            "status",
            "'S00' more",
        ),
        (pd.concat([TABLE, TABLE[:1].assign(sample="again", status="normal")]), None, "status", "'S00', 'again' have"),
        (
            TABLE.assign(batch=TABLE["status"] + " day"),
            None,
            "status",
            "'batch', which is confounded.*within one batch",
        ),
        (TABLE["G1"], None, "status", "pandas DataFrame or the path of a table, not pandas.Series"),
    ],
)
def test_a_refusal_names_the_cause(matrix, samples, label, message):
    with pytest.raises(InputError, match=message):
        run(matrix, samples, label)


def test_the_folds_that_a_refusal_offers_work():
    with pytest.raises(InputError, match="confounded.*Use 6 folds"):
        run("chips.csv", folds=8)
    assert run("chips.csv", folds=6).scores["macro_f1"].item() < 0.5


def test_a_word_is_a_class_where_it_must_be():
    assert set(read_cohort(TABLE.replace("tumour", "null"), "status").labels) == {"normal", "null"}
    assert set(read_cohort(TABLE.assign(status=["b\u00e9nin", "be\u0301nin", "ER−", "er-"] * 6), "status").labels) == {
        "bénin",
        "ER−",
    }


def test_layers_are_named_when_there_are_several(tmp_path):
    (path := tmp_path / "a.h5ad").write_bytes((CASES / "layers_only.h5ad").read_bytes())
    with h5py.File(path, "a") as file:
        file["layers/scaled"] = np.zeros((24, 40))
    with pytest.raises(InputError, match="X is empty.*'scaled'"):
        read_cohort(path, "status")


@pytest.mark.parametrize("empty", [np.nan, 0])
def test_failed_runs_are_listed_and_not_scored(empty):
    table = pd.read_csv(CASES / "failed_runs.csv")
    failed = set(table["sample"][table["G1"].isna()])
    result = run(table.fillna(empty), **SHORT)
    assert set(result.left_out["sample"]) == failed and len(failed) == 6
    assert not failed & set(result.predictions["sample"])


@pytest.mark.parametrize("change", [lambda copies: copies, lambda copies: copies.round(1)], ids=["exact", "rounded"])
def test_copies_share_a_fold(change):
    table = pd.read_csv(CASES / "twice.csv")
    table = pd.concat([table[:24], change(table[24:])])
    assert share_folds(read_cohort(table, "status"), pd.read_csv(CASES / "twice.csv").groupby(["G0", "G1"]).ngroup())
    assert run(table, **SHORT).scores["macro_f1"].item() < 0.55


def test_equal_genotypes_are_not_copies():
    genotypes = pd.DataFrame(np.random.default_rng(0).integers(3, size=(90, 4))).assign(status=["a", "b"] * 45)
    cohort = read_cohort(genotypes, "status")
    assert cohort.groups is None and cohort.features.shape == (90, 4) and cohort.choices["transform"] == "none"


VISITS = pd.read_csv(CASES / "visits.csv")


BARE = VISITS.drop(columns=["sample", "patient"])


@pytest.mark.parametrize(
    "matrix, samples",
    [
        (BARE.assign(**{"Donor ID": VISITS["patient"].str[1:].astype(int)}), None),
        (BARE.set_axis(VISITS["patient"].tolist()), None),
        (VISITS.drop(columns="sample").assign(visit=[1, 2, 3] * 16).set_index(["patient", "visit"]), None),
        (VISITS.set_index("sample").T, None),
        (BARE.set_axis([f"TCGA-AB-{name:0>4}-0{n % 3}A" for n, name in enumerate(VISITS["patient"])]), None),
        (BARE.drop(columns="status").set_axis(VISITS["sample"]).T, VISITS[["sample", "patient", "status"]]),
        (VISITS.drop(columns="status"), VISITS[["patient", "status"]].drop_duplicates()),
    ],
    ids=["numbers", "index", "two levels", "a row", "TCGA", "in the sheet", "a sheet of patients"],
)
def test_a_patient_stays_in_one_fold(matrix, samples):
    cohort = read_cohort(matrix, "status", samples)
    assert share_folds(cohort, VISITS["patient"]) and cohort.features.shape == (48, 20)
    assert cohort.labels.tolist() == VISITS["status"].tolist()


@given(st.permutations(range(24)), st.permutations(range(24)), st.booleans(), st.booleans(), st.integers(0, 4))
def test_rows_meet_by_id_whatever_the_index(first, second, reset, numbers, place):
    table = TABLE.assign(sample=range(1, 25)) if numbers else TABLE
    matrix = table[GENES].iloc[first]
    matrix.insert(place, "barcode", table["sample"])
    sheet = table.rename(columns={"sample": "barcode"})[["status", "barcode"]].iloc[second].set_axis(first[::-1])
    cohort = read_cohort(matrix.reset_index(drop=True) if reset else matrix, "status", sheet)
    assert cohort.labels.tolist() == table["status"].iloc[first].tolist() and list(cohort.features) == GENES
    assert cohort.features.index.tolist() == table["sample"].iloc[first].astype(str).tolist()


@pytest.mark.parametrize("sheet", [TABLE[["status"]][::-1], TABLE[["status"]].assign(patient_id=range(1, 25))])
@pytest.mark.parametrize("rows", [slice(None), slice(None, None, -1), slice(3, None)])
def test_row_numbers_alone_join_nothing(rows, sheet):
    with pytest.raises(InputError, match="row numbers"):
        read_cohort(TABLE[GENES][rows], "status", sheet)


@pytest.mark.parametrize(
    "frame",
    [
        TABLE.convert_dtypes(dtype_backend="pyarrow"),
        TABLE.convert_dtypes(),
        TABLE.astype({"status": "category"}).set_index("sample"),
        TABLE.assign(visit=1).set_index(["sample", "visit"]),
        pd.concat({"rna": TABLE[GENES[:2]], "protein": TABLE[GENES[2:]], "": TABLE[["sample", "status"]]}, axis=1),
        TABLE.assign(
            os_days=">5y", record_no=range(900, 876, -1), tube=range(24), when=pd.Timestamp(0), tags=[[1]] * 24
        ),
        TABLE[::-1],
    ],
    ids=["arrow", "nullable", "category", "two levels", "two levels of columns", "not measurements", "sorted"],
)
def test_frames_of_every_kind(frame, tmp_path):
    frame.to_parquet(tmp_path / "a")
    assert is_the_clean_cohort(read_cohort(frame, "status"))
    assert is_the_clean_cohort(read_cohort(tmp_path / "a", "status"))


def test_whatever_has_to_pandas_and_numbered_columns():
    assert is_the_clean_cohort(read_cohort(pa.Table.from_pandas(TABLE), "status"))
    numbered = TABLE.set_index("sample").assign(more=0.5).set_axis(range(6), axis=1)
    assert is_the_clean_cohort(read_cohort(numbered, 4, exclude=[5]))


def test_a_name_in_both_tables_is_kept_if_it_is_another_thing():
    age = np.random.default_rng(0).integers(30, 90, 24)
    sheet = TABLE[["sample"]].assign(G1=TABLE["status"], G2=[0, 1, 2] * 8, age=age)
    assert is_the_clean_cohort(read_cohort(TABLE.drop(columns="status").assign(age=age), "G1", sheet[::-1]))


def test_ids_are_only_in_the_tables_and_digit_for_digit(tmp_path):
    ids = ["007", "1.10", "12345678901234567890", *(f"Person {n}" for n in range(21))]
    TABLE.assign(sample=ids).drop(columns="status")[:-1].to_csv(tmp_path / "matrix.csv", index=False)
    sheet = TABLE.assign(sample=ids)[["sample", "status"]].drop(5)
    run(tmp_path / "matrix.csv", sheet, exclude="Person 9", **SHORT).save(out := tmp_path / "out")
    assert all("Person" not in (out / name).read_text() for name in ("report.html", "manifest.json", "results.json"))
    scored, left = (
        pd.read_csv(out / f"tables/{name}.csv", dtype=str)["sample"] for name in ("predictions", "left_out")
    )
    assert set(left) == {"Person 2", "Person 9", "Person 20"} and {*scored, *left} == set(ids)
    assert out.stat().st_mode & 0o777 == 0o700


def test_an_estimator_pairs_labels_by_id():
    table = TABLE.set_index("sample")
    model = ElasticNetClassifier().fit(table[GENES], table["status"].sort_values())
    assert model.score(table[GENES], table["status"][::-1]) == model.score(table[GENES], table["status"]) > 0.9
    with pytest.raises(InputError, match="different indexes"):
        model.fit(TABLE[GENES], TABLE["status"].sort_values())


def test_a_group_that_is_the_only_id_names_the_samples():
    cohort = read_cohort(VISITS.drop(columns="sample"), "status", group="patient")
    assert cohort.features.index.tolist() == VISITS["patient"].tolist()


def noise(rows=40):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 12))).add_prefix("G")


@pytest.mark.parametrize(
    "heading",
    [
        "Patient #",
        "PtID",
        "donor_uuid",
        "case_submitter_id",
        "individual:ch1",
        "Characteristics[individual]",
        "line_id",
    ],
)
def test_repeated_ids_share_a_fold_under_other_headings(heading):
    ids = np.repeat(np.arange(10), 4)
    cohort = read_cohort(noise().assign(status=ids % 2, **{heading: ids}), "status")
    assert share_folds(cohort, ids) and heading not in cohort.features


def test_a_code_for_the_class_ties_nothing():
    status = np.arange(40) % 5
    assert read_cohort(noise().assign(status=status, disease_id=status + 7), "status").groups is None


def test_counts_headed_v1_are_a_feature():
    counts = (noise() * 5).abs().round().rename(columns=lambda name: f"V{int(name[1:]) + 1}")
    cohort = read_cohort(counts.assign(status=["a", "b"] * 20), "status")
    assert "V1" in cohort.features and cohort.features.index.is_unique


def test_genotypes_are_classes_and_minus_nine_may_be_a_gap():
    assert set(read_cohort(noise().assign(status=["AA", "Aa", "aa", "Aa"] * 10), "status").labels) == {"AA", "Aa", "aa"}
    with pytest.raises(InputError, match="'-9' in 'status' may be a class"):
        read_cohort(noise().assign(status=[1, 2, 1, -9] * 10), "status")


@pytest.mark.parametrize("rows", [40, 1000], ids=["small", "large"])
def test_files_joined_with_their_headers_read_as_one(tmp_path, rows):
    table = noise(rows).assign(status=["a", "b"] * (rows // 2)).rename(index="S{}".format)
    (tmp_path / "joined.csv").write_text(table[:20].to_csv() + table[20:].to_csv())
    np.testing.assert_allclose(read_cohort(tmp_path / "joined.csv", "status").features, noise(rows))


@pytest.mark.parametrize("name, cause", [("t.csv.bz2", "bzip2"), ("t.csv.xz", "with xz"), ("t.feather", "Feather")])
def test_a_format_that_is_not_read_is_named(tmp_path, name, cause):
    (TABLE.to_feather if name.endswith("feather") else TABLE.to_csv)(tmp_path / name)
    with pytest.raises(InputError, match=cause):
        read_cohort(tmp_path / name, "status")


@pytest.mark.parametrize("heading", ["run", "Centre", "hospital_id"])
def test_a_confounded_run_or_centre_is_a_batch(heading):
    codes = np.repeat(np.arange(8), 5)
    cohort = read_cohort(noise().assign(status=codes % 2, site=codes, **{heading: codes}), "status")
    assert share_folds(cohort, codes) and cohort.features.shape[1] == 12


def test_ids_in_a_last_column_come_back():
    ids = [f"A{n}" for n in range(40)]
    assert read_cohort(noise().assign(status=["a", "b"] * 20, array_id=ids), "status").features.index.tolist() == ids
