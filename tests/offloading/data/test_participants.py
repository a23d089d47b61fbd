"""The table that says whose each source is."""

import shutil

import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.offloading import score
from omni_nb.offloading.data.writers import Exchange, as_claude_code


def test_patterns_stay_below_the_named_folder_and_a_fork_is_no_copy(save, tmp_path):
    for name, code in {"anna_1": "a", "carl_1": "b" * 99}.items():
        save(
            as_claude_code([Exchange("Go", "Done."), Exchange("More", "Done.", (("edit", "a", code),))]),
            f"anna_x/{name}.jsonl",
        )
    scores = score(tmp_path / "anna_x", participants=pd.DataFrame({"source": ["anna_*"], "participant": "anna"}))
    assert scores.people["sources"].item() == 1
    assert score(tmp_path / "anna_x").table["duplicate_of"].isna().all()


def test_people_are_pooled_and_copies_count_once(examples):
    (examples / "b").mkdir()
    shutil.copy(examples / "example_asks.md", examples / "b/one.md")
    shutil.copy(examples / "example_asks.md", examples / "b/two.md")
    sources = ["example_delegates.jsonl", "*_pairs.*", "b", "gone.md"]
    sheet = pd.DataFrame(
        {"Source": sources, "Participant": ["a", "A", "b", "c"], "group": list("xxyy"), "quiz": [1, 3, 5, 0]}
    )
    scores = score(examples, participants=sheet.assign(task=list("pqpp")))
    n, m = scores.table.query("participant == 'a'")[["observed_steps", "counterfactual_steps"]].sum()
    people = scores.people.set_index("participant")
    assert people.loc["a", ["score", "sources", "quiz", "task"]].tolist() == [(m - n) / m, 2, 2, "p + q"]
    assert people.loc["b", ["sources", "observed_steps"]].tolist() == [1, 6]
    assert all(each in repr(scores) for each in ("gone.md", "no participant", "format differs", "b/two.md"))
    with pytest.raises(InputError, match="both name"):
        score(examples, participants=pd.DataFrame({"source": ["b", "b"], "participant": ["a", "b"]}))
    (examples / "b/one.md").rename(examples / "b/example_asks.md")
    assert (
        score(examples, participants=pd.DataFrame({"source": ["example_asks.md"], "participant": "a"}))
        .people["sources"]
        .item()
        == 1
    )


@pytest.mark.usefixtures("no_figures")
def test_the_user_s_columns_come_back_digit_for_digit(save, tmp_path):
    path = save(["source,actor,counterfactual_steps", "a,ai,2", "b,ai,3", "c,ai,4"], "steps.csv")
    header = "source,participant,student,code,card,weight,quiz,note"
    rows = ["p,20231001,007,12345678901234567891,71.2345678,1,1.192", "q,20231002,010,5,3.50,2,n/k"]
    who = save(
        [header, f"steps.csv#a,{rows[0]}", f"steps.csv#b,{rows[1]}", f"steps.csv#c,{rows[1]}".replace(",2,", ",5,")]
    )
    scores = score(path, participants=who)
    scores.save(tmp_path / "out")
    people = pd.read_csv(tmp_path / "out/tables/people.csv", dtype=str)[header.split(",")[1:]]
    assert people.agg(",".join, axis=1).tolist() == [rows[0], rows[1].replace(",2,", ",3.5,")]
    assert scores.people["quiz"].tolist() == [1, 3.5] and scores.people["code"].tolist() == ["007", "010"]
    shuffled = pd.read_csv(who, dtype=str).iloc[::-1].set_axis([7, 7, 0])
    assert score(path, participants=shuffled).people.equals(scores.people)
