import pytest

import gutbrain


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def load(save):
    """The documents in a file of this name and content."""
    return lambda name, content: list(gutbrain.read(save(name, content)))
