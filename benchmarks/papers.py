"""The two vignettes that reproduce papers, with many runs. Their figures go to docs/images.

python -m benchmarks.papers [RUNS] [RIBOFLAVIN_TABLE]
"""

import os
import runpy
import sys
import time
import warnings
from pathlib import Path

import matplotlib

ROOT = Path(__file__).parents[1]
# Each vignette's figures and tables, by the names of its variables.
OUTPUTS = {
    "7_sign_correction": (["figure_1"], ["table", "gain"]),
    "8_multilayer": (["figure_2", "figure_3", "figure_4"], ["gain", "table", "found"]),
}


def main(runs="100", riboflavin=""):
    os.environ.update(RUNS=runs, RIBOFLAVIN=riboflavin)
    matplotlib.use("Agg")
    warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
    for vignette, (figures, tables) in OUTPUTS.items():
        start = time.process_time()
        made = runpy.run_path(str(ROOT / "vignettes" / f"{vignette}.py"))
        print(f"{vignette}: {runs} runs in {time.process_time() - start:.0f} s of CPU")
        for name in tables:
            print(f"{name}\n{made[name].round(3).to_string()}\n")
        for name in figures:
            made[name].savefig(ROOT / "docs" / "images" / f"{vignette[2:]}_{name}.png", dpi=80)


if __name__ == "__main__":
    main(*sys.argv[1:])
