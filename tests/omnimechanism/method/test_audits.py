"""Labels on an audited sample, and the table of subgroups."""

import numpy as np
import pytest

from omni_nb import InputError
from omni_nb.omnimechanism.data.simulator import COSTS, draw_log, draw_world
from omni_nb.omnimechanism.method.mechanisms import outlook
from omni_nb.omnimechanism.method.offpolicy import case_risks, clustered, pseudo_outcomes


def audited(log, chance):
    is_audited = np.random.default_rng(1).random(len(log)) < chance
    return log.assign(audit=chance, label=log["label"].where(is_audited))


def test_intervals_cover_the_risk_with_a_fifth_of_the_labels():
    rng = np.random.default_rng(0)
    loss = 1 - np.eye(3)
    exact = (outlook(draw_world(300_000, rng).truth, loss).value + 0.05 * COSTS[:, None]).min(0).mean()
    hits = 0
    for _ in range(600):
        world = draw_world(5000, rng)
        chance = np.where(world.scores.max(0) < 0.7, 0.35, 0.1)
        kept = np.flatnonzero(rng.random(5000) < chance)
        log = draw_log(world, rng).take(kept)
        law = world.truth.take(kept)
        risks = case_risks(
            log, pseudo_outcomes(log, law), outlook(law, loss).mechanism(0.05 * COSTS), loss, 0.05 * COSTS
        )
        low, high = clustered(risks, log.group, 1 / chance[kept]).interval
        hits += low <= exact <= high
    assert 0.92 <= hits / 600 <= 0.98


@pytest.mark.parametrize("base", ["temperature", "logistic", "xgboost", "structured", "network"])
def test_an_audit_that_follows_the_response_is_weighted_away(reviews, fit_reviews, base):
    """Auditing mostly what reviewers flag would, unweighted, make spam look common and the reviewers look sharp."""
    log = reviews(6000, chance=0.8)
    cases = log.head(500)
    whole = fit_reviews(log, base=base)
    sample = fit_reviews(audited(log, np.where(log["response"] == "spam", 0.6, 0.15)), audit="audit", base=base)
    assert not sample.withheld
    assert sample.predict(cases).probabilities["spam"].mean() == pytest.approx(
        whole.predict(cases).probabilities["spam"].mean(), abs=0.03
    )
    ours, theirs = (each.tables["policies"].set_index("policy")["risk"] for each in (sample, whole))
    assert ours.to_numpy() == pytest.approx(theirs.to_numpy(), abs=0.035)


def test_the_unaudited_rows_may_be_left_out(reviews, fit_reviews):
    log = audited(reviews(2000), 0.3)
    with_them, without = (
        fit_reviews(each, audit="audit").tables["policies"] for each in (log, log.dropna(subset="label"))
    )
    assert with_them["risk"].to_numpy() == pytest.approx(without["risk"].to_numpy(), abs=0.005)


@pytest.mark.parametrize(
    ("change", "audit", "message"),
    [
        (lambda log: log, None, "--audit"),
        (lambda log: log.assign(audit=30), "audit", r"outside \(0, 1\]"),
        (lambda log: log.assign(audit=log["audit"].where(log["method"] == "review", 0)), "audit", "above 0"),
        (lambda log: log.assign(audit=0.9), "audit", "add up to 900"),
        (lambda log: log.assign(label=None), "audit", "label is missing"),
        (lambda log: log.head(80), "audit", "labelled cases"),
    ],
)
def test_a_bad_audit_is_refused(reviews, fit_reviews, change, audit, message):
    with pytest.raises(InputError, match=message):
        fit_reviews(change(audited(reviews(1000), 0.3)), audit=audit)


def test_subgroups_add_up_and_expose_a_misjudged_one(reviews, fit_reviews):
    log = reviews(4000).assign(age=np.resize([*range(20, 70), np.nan], 4000))
    model = fit_reviews(log, base="temperature", subgroups="site,age", cost=1)
    table = model.tables["subgroups"]
    for _, part in table.groupby("column"):
        assert np.average(part["risk"], weights=part["cases"]) == pytest.approx(model.tables["policies"]["risk"][0])
    assert table.query("column == 'age'")["subgroup"].tolist()[::4] == ["up to 32", "(missing)"]
    assert table.set_index("subgroup").loc["south", "forecast_error_high"] < 0
    assert any("Where site is" in text for text in model.answer)
    with pytest.raises(InputError, match="cannot define subgroups"):
        fit_reviews(log, subgroups="label")
