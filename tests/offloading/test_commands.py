"""The offloading commands."""

import subprocess
import sys
from inspect import signature

import pandas as pd

from omni_nb.cli import offloading as commands
from omni_nb.offloading import LanguageModel, compare, score, track
from omni_nb.offloading.data.writers import Exchange, as_claude_code


def everything_in(folder):
    return "".join(
        path.read_text(encoding="utf-8") for path in folder.rglob("*.*") if path.suffix not in (".png", ".pdf")
    )


def test_the_commands_from_files_to_statistics(cli, save, llm, tmp_path):
    rows = ["source,participant,group,task,self_report,quiz"]
    for n in range(8):
        session = [
            Exchange("Go", "Done.", (("edit", "a", "x" * (30 + 10 * n + 200 * (n % 2))),)),
            *[Exchange("ls")] * (n % 3),
        ]
        save(as_claude_code(session, n), f"study/p{n}.jsonl")
        rows.append(f"study/p{n}.jsonl,p{n},{['long', 'short'][n % 2]},t{n // 4},{n % 3},{9 - n}")
    cli("offloading", "score", "study", "--participants", save(rows, "study/who.csv"), "--no-text", "--out", "scored")
    assert {"scores", "people", "trend", "steps"} < {path.stem for path in (tmp_path / "scored").rglob("*")}
    done = cli(
        "offloading", "compare", "scored/tables/people.csv", "--group", "group", "--outcome", "quiz", "--out", "out"
    )
    tests = pd.read_csv(tmp_path / "out/tables/tests.csv")
    assert tests["measure"].tolist() == ["score", "ai_step_share", "self_report"] and tests["difference"][0] > 0.1
    assert "rank correlation" in done.stdout and "Not scored" not in everything_in(tmp_path / "scored")
    options = "--model", "mock", "--model-url", llm.url, "--samples", 2, "--key-variable", "KEY"
    cli("offloading", "score", "study/p0.jsonl", *options, "--out", "scored", KEY="abc")
    assert [request["key"] for request in llm.requests] == ["Bearer abc"] * 2
    assert "--model-url" in cli("offloading", "score", "study", "--model", "x", "--out", "none", code=2).stderr


def test_the_commands_have_the_library_s_defaults():
    verbs = {commands.score: (score, LanguageModel), commands.compare: (compare,), commands.track: (track,)}
    for command, functions in verbs.items():
        flags = signature(command).parameters
        for name, parameter in (each for function in functions for each in signature(function).parameters.items()):
            assert name not in flags or flags[name].default == parameter.default, name


def test_neither_torch_nor_the_client_loads_offline(examples, tmp_path):
    code = f"import sys, omni_nb.offloading as o; o.score({str(examples)!r}).save({str(tmp_path / 'out')!r});"
    assert not subprocess.run(
        [sys.executable, "-c", code + "assert not {'torch', 'openai'} & {*sys.modules}"]
    ).returncode
