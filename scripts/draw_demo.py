"""Draws the README's picture: python scripts/draw_demo.py"""

from pathlib import Path

from matplotlib.figure import Figure

from clusterinf import cluster_significance
from clusterinf.demo import simulate_study

study = simulate_study(seed=0)
figure = Figure(figsize=(7, 3.2), layout="constrained")
cluster_significance(study.X, study.y, random_state=0).plot(ax=figure.add_subplot())
figure.savefig(Path(__file__).parents[1] / "docs" / "images" / "demo.png", dpi=110)
