import pytest


@pytest.fixture
def serve(serve_model):
    """Start a loopback model that answers with a number of legs."""
    return lambda: serve_model(lambda legs: {"legs": legs}, samples=1, concurrency=1)


@pytest.fixture
def llm(serve):
    return serve()
