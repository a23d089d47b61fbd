"""A report shows its verdicts, scores and figures at a phone's width."""

import shlex

import pytest

from omni_nb.core.run.examples import first_command
from omni_nb.core.run.settings import load_settings

SETTINGS = load_settings()


@pytest.fixture
def check(serve, page, faults_at, label_sizes):
    def look_at(folder):
        address = f"{serve(folder)}/report.html"
        assert not faults_at(address, 1280) + faults_at(address, 390)
        assert all(size >= 9 for size in label_sizes())
        links = page.locator("a[href^='tables/']").evaluate_all("links => links.map(link => link.textContent)")
        assert links and all((folder / link).is_file() for link in links)

    return look_at


@pytest.mark.parametrize("paper", SETTINGS.names("papers"))
def test_the_report_of_a_first_command(paper, cli, tmp_path, check):
    cli("example", paper, "demo")
    words = shlex.split(first_command(SETTINGS, paper, "demo"))[1:]
    cli(*words)
    check(tmp_path / words[words.index("--out") + 1])


def test_the_report_of_a_study(cli, tmp_path, check, page):
    cli("reproduce", "offloading", "--profile", "smoke")
    check(tmp_path / "reports/smoke/offloading")
    assert page.locator(".verdict:visible").count() > 3 and page.locator("img").count() > 3


def test_the_check_notices_a_table_that_is_cut_off(tmp_path, serve, faults_at):
    row = f"<td>{'wide' * 30}</td><td><span class='verdict'>supported</span></td>"
    (tmp_path / "a.html").write_text(
        f"<h1>A</h1><div class='scrolls' style='overflow: auto'><table>{row}</table></div>"
    )
    assert faults_at(f"{serve(tmp_path)}/a.html", 390) == [
        "/a.html hides a verdict at 390 pixels",
        "/a.html cuts a table at 390 pixels",
    ]
