"""The commands, as a user runs them."""

import json
import shutil

import pandas as pd
import pytest

from omni_nb import example, omnitom
from omni_nb.core.errors import InputError, RunError
from omni_nb.omnitom.data.generator import generated_stories
from omni_nb.omnitom.data.stories import stories_jsonl, stories_table
from omni_nb.omnitom.method.beliefs import beliefs_table

STORIES = generated_stories(6, 0)


@pytest.fixture
def gold(tmp_path):
    (tmp_path / "gold.jsonl").write_bytes(stories_jsonl(STORIES))
    return tmp_path / "gold.jsonl"


def perfect(prompt):
    story = next(each for each in STORIES if each.text in prompt)
    if "Predicted rows" in prompt:
        count = prompt.partition("Gold rows")[0].count(" | ") // 2
        return json.dumps({"matches": [[n, n] for n in range(1, count + 1)] if count == len(story.gold) else []})
    cells = 9 if "Actor | Belief\n" in prompt else 3
    return "\n".join(" | ".join([each.actor, each.text, *each.labels][:cells]) for each in story.gold)


@pytest.fixture
def model(serve_model):
    server = serve_model(None)
    server.answer = lambda request: perfect(request["messages"][1]["content"])
    server.flags = ["--model-url", server.url, "--model", "mock"]
    return server


def table(folder, name, **where):
    rows = pd.read_csv(folder / f"tables/{name}.csv")
    return rows[(rows[list(where)] == pd.Series(where)).all(axis=1)]


def test_a_run_states_its_calls_resumes_and_can_be_scored_again(gold, model, cli, tmp_path):
    first = cli("omnitom", "run", gold, *model.flags, "--limit", 2, "--out", "mock")
    assert first.stderr.startswith("This run takes 4 call(s)") and len(model.requests) == 4
    assert {request["temperature"] for request in model.requests} == {0}
    again = cli("omnitom", "run", gold, *model.flags, "--out", "mock")
    assert "takes 8 call(s)" in again.stderr and len(model.requests) == 12
    assert table(tmp_path / "mock", "labelling", system="mock")["accuracy"].tolist() == [1] * 8

    judged = cli("omnitom", "score", "mock", "--gold", gold, *model.flags, "--out", "judged")
    assert "Judging takes 12 call(s)" in judged.stderr and len(model.requests) == 24
    assert table(tmp_path / "judged", "extraction", judge="model")["f1"].tolist() == [1, 0]
    pd.testing.assert_frame_equal(*(table(tmp_path / name, "labelling") for name in ("mock", "judged")))


def test_failures_are_counted_apart_and_a_format_failure_gets_no_second_try(gold, model, tmp_path):
    def answer(request):
        prompt = request["messages"][1]["content"]
        place = next(place for place, story in enumerate(STORIES) if story.text in prompt)
        if "Predicted rows" in prompt:
            return "I cannot say." if place == 5 else perfect(prompt)
        lines = perfect(prompt).splitlines()
        cut = {"message": {"content": "\n".join(lines[:3])[:-9]}, "finish_reason": "length"}
        return {1: "A fine story.", 2: (200, {"choices": [cut]}), 3: (500, {"error": "down"})}.get(
            place, perfect(prompt)
        )

    model.answer = answer
    result = omnitom.run(gold, model=model.model(), stage="extract", judge="model")
    assert result.failures.iloc[0, 2:7].tolist() == [3, 1, 1, 0, 1]
    scores = result.stories.query("system == 'mock' and measure == 'overlap'").set_index("story_id")["score"]
    assert scores.to_dict() == pytest.approx({"1": 1, "2": 0, "3": 4 / (2 + len(STORIES[2].gold)), "5": 1, "6": 1})
    by_model = result.extraction.query("system == 'mock' and judge == 'model'").iloc[0]
    assert by_model[["judge_failures", "stories", "if_answered"]].tolist() == [1, 4, 1]
    assert all(words in repr(result) for words in ("no table", "cut off", "no reply", "failed on 1", "its own"))

    model.answer = lambda request: perfect(request["messages"][1]["content"])
    assert omnitom.run(gold, model=model.model(), stage="extract").failures.iloc[0, 2:7].tolist() == [5, 1, 0, 0, 0]
    result.save(tmp_path / "run")
    assert omnitom.score(tmp_path / "run", gold).failures.iloc[0, 2:7].tolist() == [3, 1, 1, 0, 1]


def test_stories_without_gold_are_drawn_and_their_text_stays_text(model, cli, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/one.txt").write_text("Sally leaves.")
    row = "<b>Sally</b> | =1+1 costs $x^$ <script>alert(1)</script> | 1"
    model.answer = lambda request: f"{row} | False" if "Actor | Belief\n" in request["messages"][1]["content"] else row
    done = cli("omnitom", "run", "mine", *model.flags, "--out", "out")
    assert "no score" in done.stdout and "calls 1 of them false" in done.stdout
    assert "<script>alert" not in (tmp_path / "out/report.html").read_text()
    assert (tmp_path / "out/figures/story_1.png").is_file() and not (tmp_path / "out/tables/labelling.csv").exists()
    assert table(tmp_path / "out", "beliefs")["belief"].item().startswith("'=")


def test_a_function_that_raises_costs_its_story(gold):
    def shaky(prompt):
        return perfect(prompt) if STORIES[0].text not in prompt else 1 / 0

    assert omnitom.run(gold, model=shaky).failures["no_reply"].tolist() == [1, 1]
    with pytest.raises(RunError, match="ZeroDivisionError"):
        omnitom.run(gold, model=lambda _: 1 / 0)


def test_the_release_s_folder_with_its_judge(gold, tmp_path):
    def write(room, story, ending, rows):
        (tmp_path / f"llama-3.1/{room}/csv").mkdir(parents=True, exist_ok=True)
        rows.to_csv(tmp_path / f"llama-3.1/{room}/csv/story_{int(story.id):03d}_{ending}.csv", index=False)

    for story in STORIES:
        rows = beliefs_table(story.gold)
        said = rows[: 0 if story.id == "1" else None]
        write("extraction", story, "extract", said.iloc[:, :3])
        write("labeling", story, "label", rows.rename(columns={"truth_status": "truth-status"}))
        for ending, side in {"predictions": said, "groundtruth": rows}.items():
            write(
                "judge",
                story,
                ending,
                side.iloc[:, :2].rename(columns=str.title).assign(MatchCount=int(story.id > "2")),
            )
    result = omnitom.score(tmp_path / "llama-3.1", gold)
    saved = result.extraction.query("judge == 'saved'").iloc[0]
    assert saved[["system", "f1", "judge_failures"]].tolist() == ["llama-3.1", 0.8, 1]
    assert result.labelling["accuracy"][:8].eq(1).all() and result.failures["format_failure"].tolist() == [1, 0]


def test_absent_stories_never_help():
    gold = stories_table(STORIES)
    assert omnitom.score(gold.query("story_id < '4'"), gold).extraction["f1"][0] == 0.5
    few = gold.query("story_id < '3'")
    with pytest.raises(InputError, match="covers only 2 of the 6"):
        omnitom.score(few, gold)
    assert omnitom.score(few, gold, absent="empty").extraction["f1"][0] == pytest.approx(1 / 3)
    assert omnitom.score(few, gold, absent="skip").extraction["stories"].tolist() == [2, 2]


def test_a_limited_run_is_scored_again_on_its_own_stories_and_rivals(gold, tmp_path):
    first = omnitom.run(gold, model=lambda prompt: prompt + perfect(prompt), limit=4)
    first.save(tmp_path / "perfect")
    both = omnitom.score([tmp_path / "perfect", gold], gold)
    assert "perfect gets 100.0%" in both.answer[0]
    rival = first.labelling.query("dimension == 'overall'")["accuracy"].iloc[1:].max()
    assert f"({rival:.1%})" in both.answer[0]


def test_a_labelling_of_the_golds_rows_is_no_perfect_extraction(gold):
    said = {"mine": stories_table(STORIES).assign(truth_status="Unknown")}
    result = omnitom.score(said, gold)
    assert "mine" in set(result.labelling["system"]) and "mine" not in set(result.extraction.get("system", []))
    assert omnitom.score(said, gold, stage="extract").extraction.query("system == 'mine'")["f1"].item() == 1


def test_labels_that_are_no_class_are_counted(gold):
    said = stories_table(STORIES).assign(truth_status=1).rename(columns={"knowledge_access": "Access"})
    assert omnitom.score(said, gold, stage="label").failures["invalid_labels"].item() == len(said)


def test_readers_of_known_depth_are_told_apart(tmp_path):
    demo = example("omnitom", tmp_path)
    result = omnitom.score([demo / "first_order.csv", demo / "realist.csv"], demo / "tales.jsonl")
    pair = result.differences.query("measure == 'truth_status' and b == 'realist'").iloc[0]
    assert pair["low"] > 0 and pair["p_adjusted"] < 0.05 and pair["p_adjusted"] >= pair["p"]
    assert "not the paper's F1" in result.answer[-1] and not result.warnings


def test_files_of_one_name_are_named_by_their_folders(gold, tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        shutil.copy(gold, tmp_path / name)
    result = omnitom.score([tmp_path / "a/gold.jsonl", tmp_path / "b/gold.jsonl"], gold, stage="label")
    assert result.labelling["system"].unique().tolist() == ["a/gold", "b/gold", "majority", "actor_rule"]
    assert set(result.extraction["system"]) == {"copier"}


@pytest.mark.parametrize(
    "name, content, role, message",
    [
        ("x.jsonl", '{"story_id": 1}\n{oops', "said", "line 2, is not valid JSON"),
        ("x.jsonl", '{"story_id": 1, "beliefs": ["a"]}', "said", "line 1: a story must look like"),
        ("x.csv", "story_id,actor,belief\n99,A,b", "said", "stories that the gold lacks: '99'"),
        ("x.csv", "story_id,who,belief\n1,A,b", "said", "Unknown column 'actor'"),
        ("x.csv", "story_id,actor,belief\n1,A,b\n1,,c", "said", "row 3, column 'actor'"),
        ("x.csv", "model,story_id,actor,belief\na,1,A,b\nb,1,A,b", "said", "several values of 'model'"),
        ("x.csv", "story_id,actor,belief,order,truth\n1,A,b,1,True", "said", "none for 'knowledge_access'"),
        ("x.csv", "story_id,story,actor,belief\n", "gold", "no rows"),
        ("x.csv", "story_id,story\n1,Once", "gold", "no beliefs"),
        ("x.csv", "story_id,story,actor,belief\n1,Once,A,b\n1,Twice,A,c", "gold", "has 2 texts"),
        (
            "x.csv",
            "story_id,story,actor,belief,order,truth status\n1,Once,A,b,1,Maybe",
            "gold",
            "'Maybe' is not one of",
        ),
    ],
)
def test_bad_files(name, content, role, message, gold, cli, tmp_path):
    (tmp_path / name).write_text(content)
    files = [name, "--gold", gold] if role == "said" else [gold, "--gold", name]
    assert message in cli("omnitom", "score", *files, "--out", "out", code=2).stderr


def test_check_judge_on_the_worked_examples(shared):
    result = omnitom.check_judge(model=lambda _: '{"matches": []}', data_dir=shared)
    kappa = result.agreement.query("measure == 'kappa'").set_index("judge")["value"]
    assert kappa["overlap"] > 0.6 and kappa["model"] == pytest.approx(0)


def test_other_stories_under_the_same_ids_are_refused(gold, tmp_path):
    (tmp_path / "other.jsonl").write_bytes(stories_jsonl(generated_stories(6, 1)))
    omnitom.run(gold, model=perfect).save(tmp_path / "run")
    for predictions in (gold, tmp_path / "run"):
        with pytest.raises(InputError, match="read other stories than the gold's"):
            omnitom.score(predictions, tmp_path / "other.jsonl")


def test_replies_that_are_all_cut_off_still_count(model):
    cut = {"message": {"content": "world | It rains | 0\nworld | It"}, "finish_reason": "length"}
    model.answer = lambda request: (200, {"choices": [cut]})
    result = omnitom.run(stories_table(generated_stories(10, 0)), model=model.model(), stage="extract")
    assert result.failures["cut_off"].tolist() == [10]


def test_a_functions_replies_outlive_a_later_failure(gold):
    def failing(prompt):
        return None if STORIES[0].text in prompt or "Actor | Belief\n" in prompt else perfect(prompt)

    result = omnitom.run(gold, model=failing)
    assert result.extraction.iloc[0][["f1", "stories"]].tolist() == [1, 5] and "labelling is left out" in repr(result)
