"""Each vignette asserts its own claims. Those that need R run from tests/r."""

import runpy
import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

VIGNETTES = sorted((Path(__file__).parents[1] / "vignettes").glob("*.py"))
WITH_R = [path for path in VIGNETTES if "from rpy2" in path.read_text(encoding="utf-8")]


def run_vignette(path):
    plt.switch_backend("Agg")
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
            runpy.run_path(str(path))
        assert plt.get_fignums(), "a vignette shows at least one picture"
        for number in plt.get_fignums():
            plt.figure(number).canvas.draw()
    finally:
        plt.close("all")


@pytest.mark.parametrize("path", [path for path in VIGNETTES if path not in WITH_R], ids=lambda path: path.stem)
def test_vignette(path):
    run_vignette(path)
