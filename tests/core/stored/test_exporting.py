"""`export`."""

import json
import re
import shutil
import subprocess
from functools import partial
from itertools import combinations

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.text import Text

from omni_nb import InputError, export, read_report
from omni_nb.core.report.latex import latex_table
from omni_nb.core.report.printing import inches, printed
from omni_nb.core.report.redrawing import drawing_function
from omni_nb.core.run.settings import load_settings
from omni_nb.core.stored.citing import numbers_tex

PAPERS = load_settings().names("papers")
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


def test_a_figure_has_its_width_truetype_fonts_and_a_caption_file(race, cli, tmp_path):
    cli("export", race("a", drawn=True), "--width", "3.25in", "--out", "out")
    pdf = (tmp_path / "out/figures/times.pdf").read_bytes()
    svg = (tmp_path / "out/figures/times.svg").read_text()
    assert b"/MediaBox [ 0 0 234 " in pdf and b"/FontFile2" in pdf and b"/Type3" not in pdf
    assert 'width="234pt"' in svg and "data:font/ttf" in svg and ">tortoise</text>" in svg and "wins" not in svg
    caption = (tmp_path / "out/figures/times.caption.tex").read_text()
    assert caption == "The hare wins by 50\\%. Invented \\& rounded.\n"
    assert r"\newcommand{\raceClaimLead}{\ensuremath{0.500}}" in (tmp_path / "out/numbers.tex").read_text()


def test_a_figure_is_drawn_from_the_stored_table(race, tmp_path):
    table = race("a", drawn=True) / "tables/times.csv"
    table.write_text(table.read_text().replace("tortoise", "snail"))
    exported = export(tmp_path / "a", only="times")
    exported.save(tmp_path / "out")
    assert ">snail<" in (tmp_path / "out/figures/times.svg").read_text() and "changed after" in exported.warnings[0]
    table.write_text("other\n1\n")
    with pytest.raises(InputError, match="cannot be drawn"):
        export(tmp_path / "a")


@pytest.mark.parametrize("function", ["os.system", "core.io.storage.write_whole", "gone.figures.plot_it"])
def test_a_manifest_can_name_only_our_figures(race, function):
    path = race("a", drawn=True) / "manifest.json"
    manifest = json.loads(path.read_text())
    manifest["sections"]["times"]["recipe"]["function"] = function
    path.write_text(json.dumps(manifest))
    exported = export(path.parent)
    assert "figures/times.png" in exported.files["file"].tolist() and "copied as PNG" in exported.warnings[0]


def test_only_and_bad_usage(race, cli, tmp_path):
    folder = race("a")
    cli("export", folder, "--only", "claims", "--only", "numbers", "--out", "out")
    assert {path.name for path in (tmp_path / "out").rglob("*.tex")} == {"claims.tex", "numbers.tex", "preview.tex"}
    assert "Did you mean 'times'" in cli("export", folder, "--only", "time", "--out", "out", code=2).stderr
    assert "from 3 to 12 inches" in cli("export", folder, "--width", "wide", "--out", "out", code=2).stderr
    assert "Name another folder" in cli("export", folder, "--out", folder, code=2).stderr


def test_widths():
    assert {round(inches(text), 2) for text in ("3.25in", "3,25 IN", 3.25, "82.55mm", "8.255cm", "234.88pt")} == {3.25}


def test_a_private_report_s_export_is_private(race, tmp_path):
    export(race("a", private=True)).save(tmp_path / "out")
    assert (tmp_path / "out/tables/times.tex").stat().st_mode & 0o077 == 0


def test_the_first_release_s_report_gives_its_tables_and_numbers(root, cli, tmp_path):
    cli("export", root / "tests/formats/report-1", "--out", "out")
    assert "5 \\\\" in (tmp_path / "out/tables/sizes.tex").read_text()
    assert r"ToySize}{\ensuremath{5}}" in (tmp_path / "out/numbers.tex").read_text()


@given(st.lists(st.floats(-1e7, 1e7).map(lambda number: float(f"{number:.6g}") + 0.0), min_size=1, unique=True))
def test_a_table_has_enough_digits_to_tell_its_rows_apart(numbers):
    cells = re.findall(r"\$(.*?)\$", latex_table(pd.DataFrame({"value": numbers})))
    shown = [float(re.sub(r"\\times10\^\{(.*)\}", r"e\1", cell)) for cell in cells]
    assert len(set(shown)) == len(numbers) and [each == 0 for each in shown] == [each == 0 for each in numbers]


@given(st.lists(st.text(max_size=4), unique=True))
def test_every_metric_gets_a_macro_of_its_own(names):
    text = numbers_tex("race", {"metrics": dict.fromkeys(names, 1), "claims": []})
    assert len(set(re.findall(r"(?m)^\\newcommand\{\\([A-Za-z]+)\}", text))) == len(text.splitlines()) == len(names)


def committed(root, paper):
    return [read_report(folder) for folder in root.glob(f"reports/**/{paper}") if folder.parent.name != "bench"]


def visible_texts(figure):
    """What is drawn. An axis keeps labels for ticks beyond its ends."""
    texts = [*figure.texts, *(text for legend in figure.legends for text in legend.get_texts())]
    for axes in figure.axes:
        texts.append(axes.title)
        for axis in [axes.xaxis, axes.yaxis] if axes.axison else []:
            low, high = sorted(axis.get_view_interval())
            ticks = [tick.label1 for tick in axis.get_major_ticks() if low <= tick.get_loc() <= high]
            texts += [axis.label, *ticks]
    return [text for text in texts if text.get_visible() and text.get_text()]


@pytest.mark.long
@pytest.mark.parametrize("paper", PAPERS)
def test_every_committed_figure_can_be_read_in_a_narrow_column(paper, root):
    reports = [report for report in committed(root, paper) if "sections" in report.manifest]
    assert reports
    for report in reports:
        for name in report.figures:
            recipe = report.manifest["sections"][name]["recipe"]
            tables = [report.tables[table] for table in recipe["tables"]]
            with printed(partial(drawing_function(recipe["function"]), *tables, **recipe["options"]), 3.25) as figure:
                figure.draw_without_rendering()
                assert min(text.get_fontsize() for text in figure.findobj(Text)) >= 6
                boxes = [(text.get_text(), text.get_window_extent().padded(-1)) for text in visible_texts(figure)]
                cut = [text for text, box in boxes if figure.bbox.count_contains(box.corners()) < 4]
                colliding = [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)]
                assert not cut and not colliding and figure.get_figheight() < 9, (report.folder, name)


@needs_latex
@pytest.mark.long
@pytest.mark.parametrize("paper", PAPERS)
def test_everything_exported_from_a_public_report_compiles(paper, root, tmp_path):
    export(root / "reports/public" / paper, width="3.25in").save(tmp_path / "out")
    folder = tmp_path / "out"
    long_tables = [path.name for path in folder.glob("tables/*.tex") if "longtable" in path.read_text()]
    macros = re.findall(r"newcommand\{(.*?)\}", (folder / "numbers.tex").read_text())
    rest = "".join(f"\\input{{tables/{name}}}\n" for name in long_tables) + "\n\n".join(macros) + "\n\\end{document}"
    (folder / "all.tex").write_text((folder / "preview.tex").read_text().replace("\\end{document}", rest))
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "all.tex"], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stdout[-2000:]
