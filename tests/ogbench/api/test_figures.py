"""A figure's headline agrees with the report's answer."""

import pandas as pd

from omni_nb.ogbench.api.figures import plot_scores


def test_a_control_is_never_named_as_the_best_model():
    scores = pd.DataFrame({"macro_f1": [0.9, 0.8], "low": 0.7, "high": 0.95}, ["gcn_empty", "gcn"])
    finding = plot_scores(scores, {"gcn_empty": "control", "gcn": "graph network"}, "a cohort").finding
    assert "gcn scores highest (0.80) of the models, though a control scores more" in finding
