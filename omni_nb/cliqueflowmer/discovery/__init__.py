"""The search for stable crystals that meet a goal, with the oracle in the loop."""
