"""The public functions, their results, and the figures of their reports."""
