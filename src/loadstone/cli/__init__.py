"""The `loadstone` command: a thin entry point that holds no statistics."""

from loadstone.cli.commands import main

__all__ = ["main"]
