"""Charts on the page. A view holds only their places, so that its numbers never wait for a drawing."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Literal

from loadstone import charts
from loadstone.analysis.result import Result
from loadstone.documents.blocks import Chart
from loadstone.errors import OptionError
from loadstone.locale import say
from loadstone.web import downloads
from loadstone.web.pages import html
from loadstone.web.views import TABS
from loadstone.web.work import Work

ENDINGS: Mapping[str, Literal["png", "svg", "pdf"]] = {"png": "png", "svg": "svg", "pdf": "pdf"}


def placeholders(work: Work, tab: str, lang: str) -> Callable[[Chart], str]:
    """Gives a chart's caption and downloads, and the place that fetches its picture when it comes into view."""

    def placeholder(chart: Chart) -> str:
        return html(
            "chart",
            lang,
            chart=chart,
            address=f"/tables/{work.desk.key}/{tab}/charts/{chart.name}",
            state=work.version,
            files={ending: downloads.named(work, f"{chart.name}.{ending}") for ending in ENDINGS},
        )

    return placeholder


def _result(work: Work, tab: str, name: str, ending: str = "svg") -> Result:
    verb = TABS[tab].verb
    result: Result | None = work.result(verb) if verb and verb != "report" else None
    if result is None or name not in result.charts or ending not in ENDINGS:
        raise OptionError("no-download", say("There is no such download for this table."))
    return result


def inline(work: Work, tab: str, name: str, lang: str) -> str:
    return charts.inline_svg(_result(work, tab, name), name, lang, f"{name}-{work.version}-")


def exported(work: Work, tab: str, name: str, ending: str, lang: str) -> bytes:
    result = _result(work, tab, name, ending)
    return charts.export(result, name, lang, ENDINGS[ending])
