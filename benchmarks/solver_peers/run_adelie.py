"""adelie's path, on a matrix with a copy of each column for every group that holds it.

adelie needs NumPy 1, so this is a script for another interpreter: run_adelie.py FOLDER [TOL]
"""

import sys
import time
from pathlib import Path

import adelie
import numpy as np


def main(folder, tol=None):
    given = np.load(folder / "problem.npz")
    X, starts = np.asfortranarray(given["X"][:, given["columns"]]), given["bounds"][:-1]
    family, y = getattr(adelie.glm, str(given["family"])), given["y"]
    options = {"groups": starts, "penalty": given["weights"], "lmda_path": given["alphas"]}
    options |= {} if tol is None else {"tol": float(tol)}
    seconds = []
    while len(seconds) < 5 and sum(seconds) < 2:
        began = time.process_time()
        state = adelie.grpnet(X, family(y), early_exit=False, progress_bar=False, n_threads=1, **options)
        seconds.append(time.process_time() - began)
    betas = state.betas.toarray()
    penalties = np.sqrt(np.add.reduceat(betas**2, starts, axis=1)) @ given["weights"]
    fits = betas @ X.T + state.intercepts[:, None]
    np.savetxt(folder / "fits.txt", np.column_stack([np.full(len(fits), min(seconds)), penalties, fits]))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
