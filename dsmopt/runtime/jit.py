"""The compiler settings of every kernel. None of them assumes that values are finite."""

from pathlib import Path

from numba import njit

# Arithmetic exactly as written.
kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath=False)
# Sums may be regrouped, which lets them use vector instructions. The grouping depends only on a row's length.
# But inside another kernel it differs between the first run and later ones, so there only exact sums may use it.
summing_kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "nsz"})
# Products and sums may fuse.
polynomial_kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})


def first_run_notice() -> str:
    """What to tell a user who is about to wait for the compiler; empty once it has stored its work."""
    folder = Path(str(kernel(first_run_notice).stats.cache_path))  # where the kernels of this package go
    if any(folder.glob("rows._totals-*.nbi")):  # all scoring compiles this one, and checking a study does not
        return ""
    return "This first run compiles dsmopt's numeric kernels, which adds up to 20 seconds. Later runs reuse them."
