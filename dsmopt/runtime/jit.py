"""The compiler settings of every kernel. None of them assumes that values are finite."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit

_PACKAGE = Path(__file__).parents[1]


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Numba's `njit` with these options. Its work is kept for later runs, if there is a folder to write to."""

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # a read-only install with no writable home
            return njit(nogil=True, **options)(function)

    return decorate


# Arithmetic exactly as written.
kernel = compiled(error_model="numpy", fastmath=False)
# Sums may be regrouped, which lets them use vector instructions. The grouping depends only on a row's length.
# But inside another kernel it differs between the first run and later ones, so there only exact sums may use it.
summing_kernel = compiled(error_model="numpy", fastmath={"reassoc", "nsz"})
# Products and sums may fuse.
polynomial_kernel = compiled(error_model="numpy", fastmath={"contract"})


def first_run_notice() -> str:
    """What to tell a user who is about to wait for the compiler; empty once it has stored its work."""
    own_folder = kernel(first_run_notice).stats.cache_path
    if own_folder is None:
        return (
            "Compiling dsmopt's numeric kernels adds up to 20 seconds to each run, as no folder can keep them. "
            "Set NUMBA_CACHE_DIR to one that can."
        )
    # Numba keeps a folder for each folder of sources: inside it, or side by side in a cache of its own.
    root = _PACKAGE if Path(own_folder).is_relative_to(_PACKAGE) else Path(own_folder).parent
    if any(root.rglob("rows._totals-*.nbi")):  # all scoring compiles this one, and checking a study does not
        return ""
    return "This first run compiles dsmopt's numeric kernels, which adds up to 20 seconds. Later runs reuse them."
