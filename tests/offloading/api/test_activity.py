"""`score` with activity logs. All of them are invented."""

import json
from datetime import UTC, datetime

import pandas as pd
import pytest

from omni_nb import InputError
from omni_nb.offloading import score
from omni_nb.offloading.data.writers import Exchange, Snapshot, as_claude_code, write_history

START = 1767603600  # the first prompt. The AI edits a.py 20 seconds later, and the second prompt is at 80
EXCHANGES = [Exchange("Go", "Done.", (("edit", "/work/a.py", "total = 0"),)), Exchange("Thanks", "Welcome.")]


@pytest.fixture
def session(save):
    return save(as_claude_code(EXCHANGES), "session.jsonl")


def beat(seconds, entity="/work/mine.py", **more):
    return {"entity": entity, "type": "file", "time": START + seconds, "category": "coding"} | more


def bucket(kind, *events):
    records = [
        {"timestamp": datetime.fromtimestamp(START + seconds, UTC).isoformat(), "duration": length, "data": data}
        for seconds, length, data in events
    ]
    return {"id": kind, "type": kind, "events": records}


def own_steps(session, *logs):
    return score(session, activity=logs, text=True).steps.dropna(subset="seen_in")["text"].tolist()


BEATS = [beat(200), beat(300, is_write=True), beat(400, "/work/b.py")]


@pytest.mark.parametrize(
    "content",
    [[BEATS], [{"data": BEATS}], [{"user": {}, "days": [{"heartbeats": BEATS[::-1]}]}], BEATS, [BEATS * 2]],
    ids=["list", "api", "export", "lines", "twice"],
)
def test_wakatime(session, save, content):
    assert own_steps(session, save(content, "log")) == ["Worked on mine.py", "Worked on b.py"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("layout", [": {}:0;{}", "#{}\r\n{}", "- cmd: {1}\n  when: {0}\n  paths:\n    - a"])
def test_shells(session, tmp_path, layout, encoding):
    commands = [(START - 9e4, "yesterday"), (START + 70, "pytest"), (START + 75, "pytest")]
    text = "undated\n" + "\n".join(layout.format(int(time), command) for time, command in commands)
    (tmp_path / "history").write_text(text, encoding)
    steps = score(session, activity=tmp_path / "history", text=True).steps
    assert steps["text"].tolist() == ["Go", "Done.", "Ran: pytest", "Ran: pytest", "Thanks", "Welcome."]
    assert steps["step"].dropna().tolist() == [1, 2, 3, 4]


def test_the_ai_s_own_writes_are_not_the_person_s(session, save, tmp_path):
    beats = [beat(30, category="ai coding"), beat(31, ai_session="x"), beat(32, ai_line_changes=4)]
    entries = [{"timestamp": (START + 25) * 1000}, {"timestamp": (START + 500) * 1000, "source": "Chat Edit: 'Go'"}]
    save([{"resource": "file:///work/a.py", "entries": entries}], "History/1a/entries.json")
    logs = [save([[*beats, beat(22, "/work/a.py", is_write=True)]], "beats"), tmp_path / "History"]
    assert own_steps(session, *logs) == []
    assert "add no step" in score(session, activity=logs).warnings[-1]
    save(
        [{"resource": "file:///work/a.py", "entries": [{"timestamp": (START + 900) * 1000}]}], "History/2b/entries.json"
    )
    save(['{"resource": "file:///cut'], "History/3c/entries.json")
    assert own_steps(session, *logs) == ["Worked on a.py"] and "damaged" in score(session, activity=logs).warnings[-1]


def test_activitywatch_counts_presence_and_overlaps_once(session, save):
    windows = [(-10, 30, "Terminal"), (150, 200, "Editor"), (400, 60, "Browser"), (470, 1, "Flick")]
    windows += [(480, 20, "Mail"), (700, 600, "Lunch")]
    buckets = [
        bucket("afkstatus", (-60, 660, {"status": "not-afk"}), (600, 900, {"status": "afk"})),
        bucket("currentwindow", *((start, length, {"app": app, "title": "t"}) for start, length, app in windows)),
        bucket("web.tab.current", (401, 58, {"title": "Docs", "url": "https://example.org/?key=1"})),
        bucket("app.editor.activity", (160, 100, {"file": "/work/mine.py"})),
    ]
    export = save([{"buckets": {each["id"]: each for each in buckets}}], "export.json")
    assert own_steps(session, export, save([BEATS[:2]], "beats")) == ["Worked on mine.py", "Read Docs", "Used Mail: t"]
    apart = [save([{"buckets": {each["id"]: each}}], each["id"]) for each in buckets]
    assert own_steps(session, *apart) == own_steps(session, export)
    row = score(session, activity=export).table.iloc[0]
    assert (row["observed_steps"], row["doubted_steps"]) == (7, 2)


def test_a_title_with_a_spinner_is_one_step(session, save):
    titles = [(200 + 4 * n, 4, {"app": "Terminal", "title": f"{'⠂⠐'[n % 2]} Working ({n})"}) for n in range(50)]
    assert len(own_steps(session, save([bucket("currentwindow", *titles)], "log"))) == 1


def test_an_edit_that_is_logged_and_committed_counts_once(session, save, tmp_path):
    repo = write_history(tmp_path / "app", [Snapshot(START + 999, {"a.py": "total = 0\n", "mine.py": "x" * 99})]).folder
    log = save([BEATS[:2]], "beats")
    assert score(session, repo=repo, activity=log).score == score(session, repo=repo).score < score(session).score


def test_titles_and_commands_need_text_and_never_go_to_a_model(session, save, cli, llm, tmp_path):
    history = save([f": {START + 70}:0;make quince", f": {START + 72}:0;echo KEY=medlar >> .env"], "quince_history")
    export = save([bucket("currentwindow", (200, 60, {"app": "Mail", "title": "<b>quince</b>"}))], "quince.json")

    def written(*flags):
        cli("offloading", "score", session, "--activity", history, export, "--out", "out", *flags)
        assert pd.read_csv(tmp_path / "out/tables/scores.csv")["observed_steps"].item() == 7
        return b"".join(path.read_bytes() for path in (tmp_path / "out").rglob("*.*"))

    assert b"quince" not in written()
    shown = written("--text", "--model", "mock", "--model-url", llm.url)
    assert b"make quince" in shown and b"&lt;b&gt;quince" in shown and b"medlar" not in shown
    assert llm.requests and "quince" not in json.dumps(llm.requests)


@pytest.mark.parametrize(
    "content, cause",
    [(["ls", "make"], "HISTTIMEFORMAT"), (['{"data": [{"ti'], "damaged"), ([{"days": [{}]}], "heartbeats")]
    + [([[beat(0, time=time)]], "lacks its time") for time in (None, "soon", 1e30)],
)
def test_what_is_no_log(session, save, content, cause):
    with pytest.raises(InputError, match=cause):
        score(session, activity=save(content, "log"))
