"""Canonical form, and crystals as tensors."""

import numpy as np
from ase.build import bulk, make_supercell

from omni_nb.cliqueflowmer.data.readers import read_structures
from omni_nb.cliqueflowmer.method.crystals import canonical, matches
from omni_nb.cliqueflowmer.method.entry import in_canonical_form
from omni_nb.cliqueflowmer.method.geometry import distances, stack, unstack

ZINCITE = bulk("ZnO", "wurtzite", a=3.25, c=5.2)


def test_canonical_form_is_the_same_crystal_in_a_reduced_cell(library):
    for crystal in library:
        disguised = make_supercell(crystal, [[1, 1, 0], [0, 1, 0], [3, 0, 2]])[::-1]
        disguised.translate([0.4, 2.2, -1.3])
        again = canonical(disguised)
        assert len(again) == len(crystal) and matches(again, crystal) and not again.positions[0].round(3).any()
        assert np.abs(again.cell.angles() - 90).max() < 30.1 and (np.diff(again.cell.lengths()) > -1e-2).all()


def test_tensors_keep_the_crystal_and_find_its_nearest_images(library):
    for crystal in library:
        batch = stack([crystal])
        assert np.allclose(unstack(batch)[0].positions, crystal.positions, atol=1e-3)
        assert np.allclose(distances(*batch[1:])[0], crystal.get_all_distances(mic=True), atol=2e-3)


def test_rounded_coordinates_still_give_the_primitive_cell():
    rounded = ZINCITE.repeat((3, 3, 1))
    rounded.set_scaled_positions(rounded.get_scaled_positions().round(3))
    assert len(in_canonical_form(*read_structures(rounded), max_atoms=20).crystal) == 4
