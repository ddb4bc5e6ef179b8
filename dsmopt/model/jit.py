"""The compiler settings of every kernel. None of them assumes that values are finite."""

from numba import njit

# Arithmetic exactly as written.
kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath=False)
# Sums may be regrouped, which lets them use vector instructions. The grouping depends only on a row's length.
summing_kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "nsz"})
# Products and sums may fuse.
polynomial_kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
