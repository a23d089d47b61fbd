"""What tests/test_manual.py needs to run this paper's examples: simulated files, and smaller settings."""

import numpy as np

from omni_nb.omnimechanism import simulate_log

SMALLER_COMMANDS = {"omnimechanism fit": "--base logistic --auditors task --jobs 1"}
SMALLER_CALLS = {"fit": {"base": "logistic", "auditors": "task", "jobs": 1}}


def write_files(rng):
    simulate_log(300, probabilities=True).to_csv("log.csv", index=False)
    simulate_log(50, seed=1, probabilities=True).to_csv("cases.csv", index=False)
    reviews = simulate_log(600, probabilities=True).drop(columns="propensity")
    is_asked = reviews["method"] != "ai_alone"
    reviews.assign(
        method=np.where(is_asked, "review", "ai_alone"),
        reviewer=np.where(is_asked, rng.choice(["r1", "r2"], 600), None),
        label=reviews["label"].where(rng.random(600) < 0.5),
        audit=0.5,
        site=rng.choice(["north", "south"], 600),
    ).to_csv("reviews.csv", index=False)
