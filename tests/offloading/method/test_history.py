"""Copies and forks count what they share once."""

import pandas as pd
import pytest

from omni_nb.offloading import score
from omni_nb.offloading.data.examples import SESSIONS
from omni_nb.offloading.data.writers import WRITERS, Exchange

CODE = "\n".join(f"line_{n:02} = compute({n:02}) + 1000" for n in range(10))
COUNTS = ["prompts", "tool_calls"]


def totals(scores):
    kept = scores.table[scores.table["duplicate_of"].isna()]
    return kept[[*COUNTS, "observed_steps", "counterfactual_steps"]].sum().round(2).tolist()


def test_a_codex_fork(cases, save, tmp_path):
    scores = score(cases / "forked", participants=cases / "who.csv")
    assert scores.people[COUNTS].values.tolist() == [[3, 3]]
    assert scores.steps.query("source == 'rollout-fork.jsonl'")["step"].tolist() == [5, 6]
    assert totals(score(cases / "forked", corrections=scores.steps)) == totals(scores)
    fork = (cases / "forked/rollout-fork.jsonl").read_text()
    save([fork], "orphans/a.jsonl")
    save([fork.replace("bbbb", "cccc").replace("order", "other").replace("sorting", "mixing")], "orphans/b.jsonl")
    assert totals(score(tmp_path / "orphans"))[:2] == [4, 4]


@pytest.mark.parametrize("tool", WRITERS)
def test_forks_share_their_history_in_every_format(save, tmp_path, tool):
    shared = SESSIONS["delegates"]
    ends = [Exchange(f"Add {name}", "Added.", (("edit", name, CODE.replace("line", name)),)) for name in "ab"]
    for number, end in enumerate(ends):
        save(WRITERS[tool]([*shared, end]), f"forks/{number}.txt")
    assert totals(score(tmp_path / "forks")) == totals(score(save(WRITERS[tool]([*shared, *ends]))))
    two_people = pd.DataFrame({"source": ["0.txt", "1.txt"], "participant": ["p", "q"]})
    assert totals(score(tmp_path / "forks", participants=two_people))[0] == 8
    save(WRITERS[tool]([*shared, ends[1]], day=1), "forks/1.txt")
    assert totals(score(tmp_path / "forks"))[0] == 8


def test_a_chatgpt_branch_in_a_new_chat(save):
    def chat(name, *texts):
        roles = ["user", "assistant"] * 2
        messages = [
            {"id": text, "author": {"role": role}, "content": {"parts": [text]}}
            for role, text in zip(roles, texts, strict=True)
        ]
        return {"id": name, "mapping": {str(n): {"parent": str(n - 1), "message": m} for n, m in enumerate(messages)}}

    assert totals(score(save([[chat("x", *"abcd"), chat("y", *"abef")]])))[0] == 3
