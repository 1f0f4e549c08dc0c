"""Tests in this folder need R. Without it they are skipped, except in CI, where they fail."""

import os
import shutil
import subprocess
import sys

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return forbid_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return forbid_skip_in_ci((yield))


def forbid_skip_in_ci(report):
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"An R test may not be skipped in CI. {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def require_r():
    if shutil.which("Rscript") is None:
        pytest.skip("R is not on PATH; `make test` builds an environment that has it")


@pytest.fixture(scope="session")
def r_library(tmp_path_factory):
    """A library that holds this checkout's R package, tied to this Python."""
    library = tmp_path_factory.mktemp("library")
    done = subprocess.run([sys.executable, "-m", "r_bridge", "--library", library], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return library


@pytest.fixture
def r_package(r_library, monkeypatch):
    """Lets `rscript` call library(clusterinf). A subprocess is needed: reticulate inside rpy2 hangs at exit."""
    monkeypatch.setenv("R_LIBS", str(r_library), prepend=os.pathsep)
    monkeypatch.setenv("RETICULATE_PYTHON", sys.executable)


@pytest.fixture
def rscript(tmp_path):
    """Runs R code in `tmp_path`, where tests leave its input files, and returns what it prints."""

    def run(code):
        (tmp_path / "script.R").write_text(code, encoding="utf-8")
        done = subprocess.run(["Rscript", "script.R"], cwd=tmp_path, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run
