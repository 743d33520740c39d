"""The process of the `loadstone` command, and of ``python -m loadstone``."""

import gc


def run() -> None:
    """Imports make many objects and no garbage, so the collector is kept from going through them again and again."""
    gc.set_threshold(100_000)
    from loadstone.cli import main

    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
