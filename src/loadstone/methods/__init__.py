"""The manifest: each step's function, formula, explanation and source.

The engine calls these steps, and ``--steps``, the reports and the methods page show the same objects.
"""

from loadstone.methods import weights, components, ranking, regression  # isort: skip  (the order of the chapters)
from loadstone.methods.step import CHAPTERS, STEPS, Chapter, Step

__all__ = ["CHAPTERS", "STEPS", "Chapter", "Step", "components", "ranking", "regression", "weights"]
