"""The benchmark runs, and the explorer shows text as text."""

from dataclasses import replace

from omni_nb.omnimembench.data.simulator import simulated_conversations
from omni_nb.omnimembench.experiments import bench
from omni_nb.omnimembench.experiments.explorer import ClueExplorer


def test_the_benchmark_writes_its_report(tmp_path):
    assert "speedup" in bench.run(tmp_path / "bench", 0, sizes=(500, 5000), questions=3).metrics


def test_the_explorer_follows_its_controls():
    first, second = simulated_conversations(2, 2)
    second = replace(second, turns=tuple(replace(turn, said=f"<script>{turn.said}") for turn in second.turns))
    explorer = ClueExplorer([first, second])
    explorer.conversation.value = second.id
    assert explorer.figure().finding == second.questions[0].text
    assert "&lt;script&gt;" in explorer.text.value and "<script>" not in explorer.text.value
