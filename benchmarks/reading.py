"""CPU time of `read_table` on wide CSV files, beside plain pandas: python -m benchmarks.reading"""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from clusterinf import read_table


def main():
    print("| Table | Size | read_table | pandas.read_csv |")
    for n, p in [(71, 4088), (1000, 20_000)]:
        values = np.random.default_rng(0).standard_normal((n, p))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "wide.csv")
            np.savetxt(path, values, "%.17g", ",", header=",".join(f"g{j}" for j in range(p)), comments="")
            start = time.process_time()
            table = read_table(path)
            middle = time.process_time()
            pd.read_csv(path)
            end = time.process_time()
            assert np.array_equal(table, values)
            print(f"| {n} x {p} | {path.stat().st_size / 1e6:.0f} MB | {middle - start:.2f} s | {end - middle:.2f} s |")


if __name__ == "__main__":
    main()
