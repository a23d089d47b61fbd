import numpy as np
import pytest

from omni_nb import InputError
from omni_nb.ogbench.data.simulation import simulate_modules
from omni_nb.ogbench.method.protocol import Protocol, make_folds


def test_folds_are_stratified_and_test_everyone_once_a_repeat(gse3143):
    folds = make_folds(gse3143, Protocol(5, 2))
    for repeat in (folds[:5], folds[5:]):
        assert sorted(np.concatenate([fold.test for fold in repeat])) == list(range(158))
    assert {(gse3143.labels[fold.test] == "ER+").sum() for fold in folds} == {22}
    assert not np.array_equal(folds[0].test, folds[5].test)


def test_a_class_too_small_for_the_folds():
    cohort, _ = simulate_modules(samples=6)
    with pytest.raises(InputError, match="'coordinated' has 3 sample.*Use 3 folds"):
        make_folds(cohort, Protocol())
