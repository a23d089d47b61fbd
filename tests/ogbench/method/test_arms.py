from omni_nb.ogbench import GCNClassifier
from omni_nb.ogbench.method.arms import make_arms


def test_an_estimators_own_settings_win_and_are_not_tuned():
    arm = make_arms([GCNClassifier(ratio=2, width=4)], ratio=0.5, selector="variance")["GCNClassifier"]
    assert (arm.estimator.ratio, arm.estimator.selector) == (2, "variance") and "width" not in arm.space
