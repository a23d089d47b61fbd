"""Readers, public data sets, simulators and example data."""
