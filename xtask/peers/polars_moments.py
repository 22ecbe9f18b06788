"""Times polars on reading a CSV into a covariance matrix.

Prints the seconds, and the deviance of the model with no edges. Exits with 3 if polars is missing.
"""

import sys
import time

try:
    import numpy as np
    import polars as pl
except ImportError:
    sys.exit(3)


def main(path: str) -> None:
    began = time.perf_counter()
    rows = pl.read_csv(path).to_numpy()
    correlation = np.corrcoef(rows, rowvar=False)
    seconds = time.perf_counter() - began
    print(seconds, -len(rows) * np.linalg.slogdet(correlation)[1])


if __name__ == "__main__":
    main(sys.argv[1])
