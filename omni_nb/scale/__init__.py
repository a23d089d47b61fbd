"""The benchmark of what the papers share. Internal: it may change in any release."""
