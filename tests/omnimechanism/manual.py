"""What tests/test_manual.py needs to run this paper's examples: simulated files, and smaller settings."""

from omni_nb.omnimechanism import simulate_log

SMALLER_COMMANDS = {"omnimechanism fit": "--base logistic --auditors task --jobs 1"}
SMALLER_CALLS = {"fit": {"base": "logistic", "auditors": "task", "jobs": 1}}


def write_files(rng):
    simulate_log(300).to_csv("log.csv", index=False)
    simulate_log(5, seed=1).to_csv("cases.csv", index=False)
