"""The process of the `loadstone` command, and of ``python -m loadstone``."""

import gc
import os
import sys

from loadstone import stopping

_BLAS_SPIN = "20"
"""Idle BLAS threads spin for 2 to this power of cycles. Their default would take a core for a tenth of a second."""
_KEPT_BYTES = 30 << 20
"""Once glibc has freed a block of up to 32 MB, it keeps smaller ones for reuse."""


def _reuse_memory() -> None:
    """A streamed file's blocks should take the memory of those before them, since fresh pages cost as much as sums."""
    bytes(_KEPT_BYTES)  # no page of it is touched
    arenas = ((os.cpu_count() or 1) + 1) // 2  # Polars' allocator would keep four apart for each core
    os.environ.setdefault("_RJEM_MALLOC_CONF", f"narenas:{arenas}")


def run() -> None:
    """Imports make many objects and no garbage, so the collector is kept from going through them again and again."""
    gc.set_threshold(200_000)
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", _BLAS_SPIN)
    _reuse_memory()
    try:
        stopping.watch()
        from loadstone.cli import main
        from loadstone.cli.console import guarded

        with guarded("en"):  # for the help, which is printed before any command runs
            main(windows_expand_args=False)  # a pattern stands for one table, and is no list of arguments
    except BaseException as error:
        # NumPy and others turn an interruption of their import into an error of their own.
        if isinstance(error, KeyboardInterrupt) or (stopping.asked() and isinstance(error, Exception)):
            sys.exit(stopping.announce())
        raise
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
