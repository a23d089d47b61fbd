"""The tests and the mixed model, against known answers."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.regression.mixed_linear_model import MixedLM

from omni_nb.offloading.method.inference import contrast, mixed_contrast


def test_the_permutation_test_is_exact_when_it_can_be():
    assert contrast(np.array([5.0, 6, 8]), np.array([1.0, 2, 4]), False, 0)["p_permutation"] == pytest.approx(2 / 20)


def crossed_study(people, rng):
    rows = pd.MultiIndex.from_product([range(people), range(4)], names=["participant", "task"]).to_frame(index=False)
    rows["treated"] = (rows["participant"] + rows["task"]) % 2 == 0
    effects = rng.normal(size=people)[rows["participant"]] + rng.normal(size=4)[rows["task"]]
    return rows.assign(value=effects + rng.normal(size=len(rows)) + 0.3 * rows["treated"])


def test_the_mixed_model_agrees_with_statsmodels():
    rows = crossed_study(16, np.random.default_rng(0)).sample(50, random_state=0)
    parts = {name: f"0 + C({name})" for name in ("participant", "task")}
    model = MixedLM.from_formula("value ~ treated", rows, groups=np.zeros(50), re_formula="0", vc_formula=parts)
    theirs, ours = model.fit(), mixed_contrast(rows, list(parts))
    assert ours.mean == pytest.approx(theirs.fe_params.iloc[1], abs=1e-3)
    assert ours.error == pytest.approx(theirs.bse_fe.iloc[1], rel=0.01)
