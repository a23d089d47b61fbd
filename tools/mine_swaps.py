"""Mine the shipped swaps and coordinations from our subset of MP-20. The one argument, if any, is a data folder."""

import sys

from omni_nb.cliqueflowmer.data import swap_files
from omni_nb.cliqueflowmer.data.datasets import load_dataset
from omni_nb.cliqueflowmer.method.coordination import Coordinations
from omni_nb.cliqueflowmer.method.swaps import Swaps

if __name__ == "__main__":
    dataset = load_dataset("mp20-subset", "formation_energy_per_atom", data_dir=next(iter(sys.argv[1:]), None))
    crystals = dataset.crystals("train") + dataset.crystals("validation")
    swap_files.coordinations_table(Coordinations.mine(crystals)).to_csv(swap_files.SHIPPED_COORDINATIONS)
    swap_files.swaps_table(Swaps.mine(crystals)).to_csv(swap_files.SHIPPED_SWAPS)
