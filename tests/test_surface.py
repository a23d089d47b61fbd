"""What programs may rely on."""

from pathlib import Path

import pytest
from surface import calls, surface


def test_the_public_surface_is_as_recorded():
    recorded = set(Path(__file__).with_name("surface.txt").read_text(encoding="utf-8").splitlines())
    present = surface()
    assert not sorted(recorded - present), "Users' programs rely on these. A break needs a gain, and CHANGELOG.md"
    assert not sorted(present - recorded), "To promise these, run `make export`"


@pytest.mark.parametrize(
    "changed, breaks",
    [
        (lambda table, seed=0, jobs=1: None, False),
        (lambda table, jobs=1, seed=0: None, True),
        (lambda table, seed=1: None, False),
        (lambda table, *, seed=0: None, True),
        (lambda table, seed=0, *, label: None, True),
        (lambda frame, seed=0: None, True),
    ],
    ids=["new option", "moved", "new default", "keyword only", "newly required", "renamed"],
)
def test_a_break_loses_a_line_and_an_addition_does_not(changed, breaks):
    assert bool(set(calls("f", lambda table, seed=0: None)) - set(calls("f", changed))) == breaks
