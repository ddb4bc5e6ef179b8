"""The compiler settings of every kernel. None of them assumes that values are finite."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit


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
    """What to tell a user who is about to wait for the compiler; empty once they have been told."""
    own_folder = kernel(first_run_notice).stats.cache_path
    if own_folder is None:
        return (
            "Compiling dsmopt's numeric kernels adds up to 20 seconds to each run, as no folder can keep them. "
            "Set NUMBA_CACHE_DIR to one that can."
        )
    installed = int(Path(__file__).stat().st_mtime)
    try:
        Path(own_folder, f"first-run-{installed}").touch(exist_ok=False)  # it lasts as long as the kernels beside it
    except OSError:
        return ""
    return "This first run compiles dsmopt's numeric kernels, which adds up to 20 seconds. Later runs reuse them."
