"""A blind spot is not found where there is none."""

import numpy as np
import pytest

from omni_nb.core.io.sheets import open_sheet
from omni_nb.omnimechanism.data.reader import Roles, read_log
from omni_nb.omnimechanism.method.overlap import find_blind_spot

CONTEXT = "confidence,medium,length"


@pytest.mark.parametrize(("size", "audit"), [(1000, 0.05), (3000, 0.02)])
def test_a_thin_audit_is_no_blind_spot(moderation, size, audit):
    roles = Roles("label", "method", "response", CONTEXT.split(","), "propensity", "ai")
    for seed in range(10):
        reading = read_log(open_sheet(moderation(size, lambda c: np.where(c < 0.7, 1, audit), seed), "log"), roles)
        assert find_blind_spot(reading.log, 1, reading.context, np.random.default_rng(seed)) is None
