"""Pretrained models that relax and score crystals, independently of the search."""
