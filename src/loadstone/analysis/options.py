"""The keywords that each verb takes. The command's options are made from these same lists."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

Names = str | Sequence[str]


class ReadOptions(TypedDict, total=False):
    """How any table is read."""

    label: Names | None
    sheet: str | int | None
    transpose: bool
    drop_row: Names | None
    keep_row: Names | None
    decimal: str | None
    separator: str | None
    encoding: str | None
    missing: str | None
    names: Sequence[str] | None
    scheduler: str | None


class TableOptions(ReadOptions, total=False):
    """Which columns are fitted, and how the rows count."""

    criteria: Names | None
    exclude: Names | None
    row_weights: Any


class RetentionOptions(TableOptions, total=False):
    """How many components are kept."""

    n_components: int | None
    retain: str | None
    variance: float | None
    draws: int | None
    seed: int | None


class CorrelationOptions(RetentionOptions, total=False):
    """Which matrix is decomposed."""

    covariance: bool
    spearman: bool
    matrix: bool
    n_rows: int | None


class WeighOptions(CorrelationOptions, total=False):
    """The keywords of `weigh`, `bootstrap` and `leave_one_out`. Directions matter there only with pillars."""

    scheme: str | None
    pillar: Mapping[str, Names] | Names | None
    cost: Names | None
    all_benefit: bool


class ComponentOptions(CorrelationOptions, total=False):
    """The keywords of `pca`."""

    rotate: str | None
    intervals: str | None
    component_names: Names | None
    groups: int | None


class SensitivityOptions(WeighOptions, total=False):
    """The keywords of `sensitivity`."""

    method: str | None
    normalize: str | None
    period: str | None


class RankOptions(SensitivityOptions, total=False):
    """The keywords of `rank`."""

    quantiles: int | None


class RegressOptions(RetentionOptions, total=False):
    """The keywords of `regress`."""

    folds: int | str | None


class ApplyOptions(ReadOptions, total=False):
    """The keywords of `Model.apply`. Row weights enter only the shares of groups and the means of periods."""

    period: str | None
    row_weights: Any


class ReportOptions(RankOptions, ComponentOptions, RegressOptions, total=False):
    """The keywords of `report`: those of every part of the study."""
