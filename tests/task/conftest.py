import json

import pytest
from typer.testing import CliRunner

from gutbrain.cli import app


@pytest.fixture
def call():
    """Run a command in this process. Its error, if any, is raised."""
    return lambda *arguments: CliRunner().invoke(
        app, list(map(str, arguments)), catch_exceptions=False
    )


@pytest.fixture
def save(tmp_path):
    def write(name, value):
        (tmp_path / name).write_text(json.dumps(value))
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def dev(corpus):
    return corpus / "Annotations/Dev/json_format/dev.json"


@pytest.fixture(scope="session")
def peers(shared):
    return shared / "gutbrainie/peers"
