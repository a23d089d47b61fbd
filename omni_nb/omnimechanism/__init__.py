"""When to ask a person, and what to show them. Only the names in `__all__` are public."""
