"""One client for language models: retries, stored replies and cost."""
