"""Fixtures for all tests. What a fresh machine lacks causes a skip, and in CI a failure."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")

SHARED = Path(os.environ.get("GUTBRAIN_SHARED", Path(__file__).parents[2] / "shared"))


def _folder(path, what):
    if not path.is_dir():
        pytest.skip(f"needs {what}, which is not at {path}")
    return path.resolve()


@pytest.fixture(scope="session")
def shared():
    """Reference data that is not ours to distribute: `gutbrainie/` and `pubmed/`."""
    return _folder(SHARED, "the reference data (set GUTBRAIN_SHARED)")


@pytest.fixture(scope="session")
def corpus():
    path = Path(os.environ.get("GUTBRAIN_CORPUS", SHARED / "gutbrainie" / "release"))
    return _folder(path, "the GutBrainIE corpus (set GUTBRAIN_CORPUS)")


@pytest.fixture(scope="session")
def cli():
    """Run the command in a process of its own, and check its exit code."""

    def run(*arguments, code=0, env=None, **options):
        result = subprocess.run(
            [sys.executable, "-m", "gutbrain", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            env=os.environ | (env or {}),
            timeout=600,
            **options,
        )
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == code, result.stderr
        return result

    return run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _forbid_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _forbid_skip((yield))


def _forbid_skip(report):
    if report.skipped and os.environ.get("GUTBRAIN_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"no test may skip here: {report.longrepr[2]}"
    return report
