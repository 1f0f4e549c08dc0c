"""Tests in this folder need R. Without it they are skipped, except in CI, where they fail."""

import os
import shutil
import subprocess

import pytest


@pytest.fixture(scope="session", autouse=True)
def require_r():
    if shutil.which("Rscript") is None:
        reason = "R is not on PATH; `make test` builds an environment that has it"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


@pytest.fixture
def rscript(tmp_path):
    """Runs R code in `tmp_path`, where tests leave its input files, and returns what it prints."""

    def run(code):
        (tmp_path / "script.R").write_text(code, encoding="utf-8")
        done = subprocess.run(["Rscript", "script.R"], cwd=tmp_path, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run
