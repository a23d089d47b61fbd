"""`omni-nb example`, and the short answer that opens a study."""

import json
import shlex
import shutil

import pytest

from omni_nb import InputError, example
from omni_nb.core.run.settings import load_settings
from omni_nb.core.run.shipped_report import fullest_report

PAPERS = load_settings().names("papers")


def test_one_folder_holds_every_papers_example_and_nothing_is_overwritten(tmp_path):
    tmp_path /= "demo"
    for paper in [*PAPERS, *PAPERS]:
        about = example(paper, tmp_path) / f"about-{paper}.txt"
        assert about.read_text(encoding="utf-8")
    described = "".join(path.read_text(encoding="utf-8") for path in tmp_path.glob("about-*"))
    assert not [path for path in tmp_path.iterdir() if path.name not in described and "about-" not in path.name]
    (tmp_path / "log.csv").write_text("my work")
    with pytest.raises(InputError, match="log.csv differs"):
        example("omnimechanism", tmp_path)
    assert (tmp_path / "log.csv").read_text() == "my work"


def test_the_hint_can_be_pasted_whatever_the_folder_is_called(cli):
    hint = cli("example", "offloading", "my $data; it's").stdout.splitlines()[-1]
    assert "Report:" in cli(*shlex.split(hint)[1:]).stdout
    assert "ogbench" in cli("example", "ogbnch", "demo", code=2).stderr


@pytest.mark.parametrize("paper", PAPERS)
def test_the_words_in_the_settings_fit_the_stored_verdicts(paper):
    fullest = fullest_report(load_settings(), paper)
    assert fullest.answer != fullest.report.manifest["answer"][0]


def test_words_that_a_rerun_made_untrue_are_not_shown(root, tmp_path):
    shutil.copy(root / "settings.ini", tmp_path)
    report = shutil.copytree(root / "reports/public/offloading", tmp_path / "reports/public/offloading")
    results = json.loads((report / "results.json").read_bytes())
    for claim in results["claims"]:
        claim["verdict"] = "inconclusive"
    (report / "results.json").write_text(json.dumps(results))
    fullest = fullest_report(load_settings(tmp_path), "offloading")
    assert fullest.answer == fullest.report.manifest["answer"][0]
