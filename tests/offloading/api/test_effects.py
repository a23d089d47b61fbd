"""`compare` on any measure, against statsmodels. All studies are simulated."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from omni_nb import InputError
from omni_nb.core.io.sheets import open_sheet
from omni_nb.offloading import compare
from omni_nb.offloading.data.group_table import read_groups
from omni_nb.offloading.method.regression import effects_table

NUMBERS = ["estimate", "low", "high", "p"]


def study(seed, people=16, tasks=8):
    """AI adds 0.2 to the log of the minutes, give or take each person's own response."""
    rng = np.random.default_rng(seed)
    who = np.repeat(range(people), tasks)
    table = pd.DataFrame({"who": who, "ai": rng.integers(2, size=len(who)), "size": rng.normal(size=len(who))})
    effect = 0.2 + rng.normal(0, 0.3, people)[who]
    noise = rng.normal(0, 0.5, people)[who] + rng.normal(0, 0.4, len(who))
    return table.assign(
        minutes=np.exp(4 + table["size"] + effect * table["ai"] + noise), site=rng.choice(list("abc"), len(who))
    )


def expected(fit, term):
    return [fit.params[term], *fit.conf_int().loc[term], fit.pvalues[term]]


def test_the_command_equals_statsmodels(cli, tmp_path):
    table = study(0)
    table.loc[3, "size"] = table.loc[9, "minutes"] = None
    table.rename(columns={"ai": "AI allowed"}).to_csv(tmp_path / "tasks.csv", sep=";", index=False)
    options = "--participant who --measures minutes --log --covariates size,site --out out".split()
    said = cli("offloading", "compare", "tasks.csv", "--group", "AI allowed", *options).stdout
    effects = pd.read_csv(tmp_path / "out/tables/effects.csv")
    rows = table.dropna()
    fit = smf.ols("np.log(minutes) ~ ai + size + site", rows).fit("pinv", "cluster", {"groups": rows["who"]}, True)
    assert effects.columns[:6].tolist() == ["measure", "term", *NUMBERS]
    assert effects["term"].tolist() == ["AI allowed", "size", "site", "site", "Intercept"]
    terms = ["ai", "size", "site[T.b]", "site[T.c]", "Intercept"]
    np.testing.assert_allclose(effects[NUMBERS], [expected(fit, term) for term in terms], atol=1e-9)
    assert f"{np.expm1(fit.params['ai']):+.1%}" in said.splitlines()[0] and "clustered by 16 people" in said


def test_several_groups_and_measures_without_people():
    table = study(1).drop(columns="who")
    effects = compare(table, group="site", reference="b", measures=["minutes", "size"]).effects
    for measure, rows in effects.query("term == 'site'").groupby("measure"):
        fit = smf.ols(f"{measure} ~ C(site, Treatment('b'))", table).fit()
        assert rows["level"].tolist() == ["a", "c"]
        np.testing.assert_allclose(rows[NUMBERS], [expected(fit, term) for term in fit.params.index[1:]], atol=1e-9)


@pytest.mark.long
def test_clustered_intervals_cover_the_truth():
    covered = []
    for seed in range(1000):
        sheet = open_sheet(study(seed), "study")
        grouped = read_groups(sheet, {"group": "ai", "participant": "who"}, ["minutes"], None, ["size"], log=True)
        low, high = effects_table(grouped, ["minutes"], []).loc[0, ["low", "high"]]
        covered.append(low < 0.2 < high)
    assert 0.93 <= np.mean(covered) <= 0.97


@pytest.mark.parametrize("column", ["Age", "score", "task", "Time taken", "format"])
@pytest.mark.parametrize("word", ["CONSENT_REVOKED", "1,5", "inf"])
def test_a_word_in_a_column_that_nobody_named(column, word, tmp_path):
    table = study(2, people=40, tasks=1).drop(columns="site")
    plain = compare(table, group="ai", measures="minutes").effects
    table[column] = [word, *(f"{20 + n}.5" for n in range(39))]
    table.to_csv(tmp_path / "people.csv", index=False)
    pd.testing.assert_frame_equal(compare(tmp_path / "people.csv", group="ai", measures="minutes").effects, plain)


def test_only_what_is_named_is_adjusted_for_whatever_its_scale():
    table = study(5)
    options = {"group": "ai", "participant": "who", "measures": "minutes", "covariates": "size"}
    plain = compare(table, **options).effects.loc[0, NUMBERS]
    table = table.assign(score=table["size"].rank(pct=True), format=table["site"], size=1.7e12 + 1e9 * table["size"])
    effects = compare(table, **options).effects.query("measure == 'minutes'")
    assert len(effects) == 3 and effects.iloc[0][NUMBERS].tolist() == pytest.approx(plain.tolist())


def test_a_named_score_may_be_anything():
    table = study(3).rename(columns={"minutes": "Score"})
    comparison = compare(table, group="ai", participant="who", measures="score")
    assert comparison.tests["mean"].item() > 1 and comparison.power["power"].notna().all()


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"measures": None}, "--measures"),
        ({"measures": "size", "log": True}, "row 1 .*has no logarithm"),
        ({"measures": "site"}, "not a number"),
        ({"covariates": "minutes"}, "different columns"),
        ({"covariates": "size,twice"}, "'twice' is constant, or follows"),
        ({"covariates": "age"}, "row 0.*CONSENT_REVOKED"),
        ({"outcome": "size"}, "outcome is read against"),
    ],
)
def test_refusals(options, cause):
    table = study(4)
    table = table.assign(size=np.where(table.index == 0, 1, -table["size"].abs()), age=["CONSENT_REVOKED", *range(127)])
    with pytest.raises(InputError, match=cause):
        compare(
            table.assign(twice=2 * table["size"]), group="ai", participant="who", **{"measures": "minutes"} | options
        )
