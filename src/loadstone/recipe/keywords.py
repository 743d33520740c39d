"""The keywords of each verb, for type checkers. `python scripts/manual.py` makes this from `options.py`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, TypedDict

from loadstone.recipe.recipe import Recipe

Names = str | Sequence[str]


class _ReadingOptions(TypedDict, total=False):
    label: Names | None
    names: Names | None
    sheet: str | int | None
    range: str | None
    correct: Mapping[str, str | float] | Sequence[Mapping[str, str]] | Names | None
    transpose: bool | None
    where: Mapping[str, Names] | Names | None
    names_from: str | int | None
    values_from: str | int | None
    drop_row: Names | None
    keep_row: Names | None
    hidden: str | None
    levels: Names | None
    missing_values: Names | None
    zeros: Names | None
    unsigned: Names | None
    decimal: str | None
    separator: str | None
    encoding: str | None
    row_weights: Any
    period: str | int | None
    scheduler: str | None
    recipe: Recipe | str | PathLike[str] | None
    save_recipe: str | PathLike[str] | None


class DescribeOptions(_ReadingOptions, total=False):
    criteria: Names | None
    exclude: Names | None


class ApplyOptions(_ReadingOptions, total=False):
    missing: str | None


class _FittingOptions(DescribeOptions, ApplyOptions, total=False):
    by: str | int | None
    structure: Any
    categorical: Names | None
    log: Names | None
    winsorise: bool | None
    n_components: int | None
    retain: str | None
    variance: float | None
    draws: int | None
    seed: int | None


class RegressOptions(_FittingOptions, total=False):
    differences: bool | None
    folds: int | str | None


class ComponentOptions(_FittingOptions, total=False):
    matrix: bool | None
    n_rows: int | None
    covariance: bool | None
    spearman: bool | None
    polychoric: bool | None
    supplementary: Names | None
    rotate: str | None
    intervals: str | None
    component_names: Names | None
    groups: int | None


class _WeighingOptions(_FittingOptions, total=False):
    spearman: bool | None
    polychoric: bool | None
    scheme: str | None
    weights: Mapping[str, float] | Names | None
    cost: Names | None
    all_benefit: bool | None
    pillar: Mapping[str, Names] | Names | None


class WeighOptions(_WeighingOptions, total=False):
    matrix: bool | None
    n_rows: int | None


class SensitivityOptions(_WeighingOptions, total=False):
    method: str | None
    normalize: str | None
    compare: Names | None


class RankOptions(SensitivityOptions, total=False):
    quantiles: int | None


class ReportOptions(RegressOptions, WeighOptions, RankOptions, total=False):
    supplementary: Names | None
    rotate: str | None
    intervals: str | None
    component_names: Names | None
    groups: int | None
    kind: str | None
    title: str | None
    full: bool | None
    show: Names | None
