"""The `omni-nb` program. Its commands are public; these modules are not."""
