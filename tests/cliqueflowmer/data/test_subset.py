"""Our subset of MP-20 is rebuilt from its public sources. Here those are invented, and served on loopback."""

import hashlib
import io
import json
import os
import tarfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from ase import Atoms
from ase.build import bulk

from omni_nb import InputError, read_report
from omni_nb.cliqueflowmer.data import library, subset
from omni_nb.cliqueflowmer.data.cif import to_cif
from omni_nb.cliqueflowmer.method.crystals import matches
from omni_nb.cliqueflowmer.oracle.reference import load_reference
from omni_nb.core.io.records import other_data


def salt(name, length=5.6):
    return bulk(name, "rocksalt", a=length)


def arrays(split, names):
    crystals = [salt(name) for name in names]
    columns = {
        "structure_id": [f"mp-{split}{number}" for number in range(len(names))],
        "atomic_numbers": np.concatenate([each.numbers for each in crystals]),
        "num_atoms": [2] * len(names),
        "cell": [each.cell.array for each in crystals],
        "pos": np.concatenate([each.get_scaled_positions() for each in crystals]),
    }
    for name, values in columns.items():
        np.save(content := io.BytesIO(), values)
        yield f"{split}/{name}.npy", content.getvalue()
    for name, value in {"formation_energy_per_atom": -2.0, "dft_band_gap": 5.0}.items():
        yield f"{split}/{name}.json", json.dumps({"values": [value] * len(names)}).encode()


def archive(files):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as packed:
        for name, text in files.items():
            member = tarfile.TarInfo(f"crysxpp-b12e52b/data/{name}")
            member.size = len(text)
            packed.addfile(member, io.BytesIO(text))
    return content.getvalue()


@pytest.fixture
def sources(server, monkeypatch):
    """Of five training rows, the table has one. The archive has one more, one too large and one of other atoms."""
    exported = {
        f"{n}.cif": to_cif(each).encode() for n, each in enumerate([salt("KCl", 5.62), salt("LiF", 6), salt("KF")])
    }
    exported["material_id_hash.csv"] = b"0,mp-train1\n1,mp-train2\n2,mp-train3\n"
    contents = dict([*arrays("train", ["NaCl", "KCl", "LiF", "NaF", "KBr"]), *arrays("val", ["MgO"])])
    contents |= dict(arrays("test", ["CaO"] * 13)) | {"crysxpp": archive(exported)}
    contents["slices"] = pd.DataFrame({"material_id": ["mp-train0"], "cif": [to_cif(salt("NaCl"))]}).to_csv().encode()
    for name, variant in subset.SOURCES.items():
        server.files["/" + variant.url.removeprefix("https://")] = contents[name]
        digest = variant.sha256 and hashlib.sha256(contents[name]).hexdigest()
        monkeypatch.setitem(subset.SOURCES, name, replace(variant, sha256=digest))
    whole = hashlib.sha256(b"".join(name.encode() + exported[name] for name in sorted(exported))).hexdigest()
    monkeypatch.setattr(subset, "_ARCHIVE_CONTENT", whole)
    monkeypatch.setenv("OMNI_NB_MIRROR", server.url)
    return exported


def test_the_subset_and_its_hull_come_from_downloads(sources):
    built = subset.load_subset(None)
    tests = [f"mp-test{number}" for number in range(13) if number != 11]  # the first of the rows that are left out
    assert built.whole["material_id"].tolist() == ["mp-train0", "mp-train1", "mp-val0", *tests]
    assert built.bare["formula"].tolist() == ["LiF", "NaF", "KBr"]
    assert all(map(matches, built.whole["structure"][:3], map(salt, ["NaCl", "KCl", "MgO"])))
    reference = load_reference("mp20-subset")
    assert reference.hull_energy(Atoms("KBr")) == -2 and not reference.is_novel(salt("MgO"))


def test_the_templates_are_prepared_once_and_then_work_offline(sources, server, shipped, tmp_path, monkeypatch, capsys):
    first = library.mp20_library(shipped.network, None)
    assert len(first.templates) == 15 and first.energies["KBr"] == -2 and "100%" in capsys.readouterr().err
    server.files.clear()
    (cached,) = (tmp_path / "cache").glob("templates-*")
    cached.write_bytes(cached.read_bytes()[:500])
    assert library.mp20_library(shipped.network, None).energies.equals(first.energies)
    monkeypatch.delattr(library, "load_subset")
    assert np.array_equal(library.mp20_library(shipped.network, None).templates.latents, first.templates.latents)


@pytest.mark.parametrize(
    "damage", [lambda files: archive(files | {"0.cif": b"other"}), lambda files: archive(files)[:200]]
)
def test_an_archive_of_other_files_is_refused(sources, server, damage):
    server.files["/" + subset.SOURCES["crysxpp"].url.removeprefix("https://")] = damage(sources)
    with pytest.raises(InputError, match="does not hold the expected files"):
        subset.load_subset(None)


def test_the_assembled_files_load_as_the_public_report_s_data_did(root):
    if not os.environ.get("OMNI_NB_TEST_DATA"):
        pytest.skip("needs real crystals that are not distributed here: set OMNI_NB_TEST_DATA")
    assembled = subset.load_subset(Path(os.environ["OMNI_NB_TEST_DATA"], "crystals"))
    assert (len(assembled.whole), len(assembled.bare)) == (28_723, 44_229 - 28_723)
    stored = read_report(root / "reports/public/cliqueflowmer").manifest["inputs"]
    assert "MP-20 subset" not in other_data(stored, assembled.inputs)
