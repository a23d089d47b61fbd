"""Mine the shipped swap statistics from our subset of MP-20. The one argument, if any, is a data folder."""

import sys

from omni_nb.cliqueflowmer.data.datasets import load_dataset
from omni_nb.cliqueflowmer.data.swap_files import SHIPPED_SWAPS, swaps_table
from omni_nb.cliqueflowmer.method.swaps import Swaps

if __name__ == "__main__":
    dataset = load_dataset("mp20-subset", "formation_energy_per_atom", data_dir=next(iter(sys.argv[1:]), None))
    swaps = Swaps.mine(dataset.crystals("train") + dataset.crystals("validation"))
    swaps_table(swaps).to_csv(SHIPPED_SWAPS, lineterminator="\n")
