"""Parallel work, resuming, settings, and the runner."""
