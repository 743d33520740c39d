"""Write the pages of the manual that come from the code: the methods, and the options with their types."""

from pathlib import Path

from loadstone.methods import CHAPTERS, STEPS
from loadstone.methods.references import REFERENCES
from loadstone.recipe.options import GROUPS, OPTIONS

DOCS = Path(__file__).parent.parent / "docs"
MADE_BY = "<!-- Made by `python scripts/manual.py` from {}. Edit that, not this. -->"


def methods():
    lines = [
        "# Methods",
        MADE_BY.format("src/loadstone/methods/"),
        "These are the steps that the engine runs. `--steps` and the reports show the same ones, with your numbers. "
        "A table has m rows and n criteria, and q components are kept. "
        "[Conventions](conventions.md) has the tolerances, and what happens at the edges.",
        "\n".join(f"- [{c.title}](#{str(c.title).lower().replace(' ', '-')})" for c in CHAPTERS.values()),
    ]
    for chapter in CHAPTERS.values():
        lines.append(f"## {chapter.title}")
        cautions = {
            "Assumptions": chapter.assumptions,
            "Limits": chapter.limits,
            "When not to use it": chapter.unsuitable,
            "Common mistakes": chapter.mistakes,
        }
        for title, sentences in cautions.items():
            lines += [f"**{title}**", "\n".join(f"- {sentence}" for sentence in sentences)]
        for step in chapter.steps:
            works = [REFERENCES[key] for key in step.sources]
            cited = "; ".join(f"{', '.join(work.surnames)} ({work.year})" for work in works)
            function = f"{getattr(step.function, '__module__', 'numpy')}.{step.function.__name__}"
            lines += [f"### {step.title}", *(f"```math\n{latex}\n```" for latex in step.latex)]
            lines += [
                str(step.explanation),
                f"{'Background' if step.common else 'Source'}: {cited}. Code: `{function}`.",
            ]
    cited_keys = {key for step in STEPS.values() for key in step.sources}
    lines += ["## References", "\n".join(sorted(f"- {REFERENCES[key]}" for key in cited_keys))]
    return "\n\n".join(lines) + "\n"


def options():
    from loadstone.cli import main
    from loadstone.cli.flags import OUTPUT, SECTIONS

    lines = [
        "# Options",
        MADE_BY.format("src/loadstone/recipe/options.py"),
        "An option means the same on every command. In Python it is a keyword with underscores, and `--components` is "
        "`n_components`. [The command](command.md) has the rules that hold for all of them.",
    ]
    for title, group in SECTIONS.items():
        rows = ["| option | meaning | commands |", "| --- | --- | --- |"]
        for key in group:
            having = {name: p for name, command in main.commands.items() for p in command.params if p.name == key}
            having = {name: p for name, p in having.items() if not p.hidden}
            if key in OUTPUT and key in OPTIONS:  # an option of some commands, and a choice of output for the others
                studied = title in GROUPS.values()
                having = {name: p for name, p in having.items() if (name in OPTIONS[key].verbs) == studied}
            if not having:
                continue
            option = next(iter(having.values()))
            spelling = " ".join(filter(None, ["/".join(option.opts + option.secondary_opts), option.metavar]))
            meaning = OUTPUT[key][0] if key == "output" else option.help
            rows.append(f"| `{spelling.replace('|', ' or ')}` | {meaning} | {', '.join(having)} |")
        lines += [f"## {title}", "\n".join(rows)]
    return "\n\n".join(lines) + "\n"


def keywords():
    lines = [
        '"""The keywords of each verb, for type checkers. `python scripts/manual.py` makes this from `options.py`."""',
        "from __future__ import annotations",
        "from collections.abc import Mapping, Sequence\nfrom os import PathLike\nfrom typing import Any, TypedDict",
        "from loadstone.recipe.recipe import Recipe",
        "Names = str | Sequence[str]\n",
    ]
    known = {}
    for name, verbs in TYPES.items():
        own = [
            o
            for o in OPTIONS.values()
            if all(v in o.verbs and v not in o.unlisted for v in verbs) and o.key != "response"
        ]
        fields = [f"{option.key}: {option.kind.annotation} | None".replace("Any | None", "Any") for option in own]
        fields += ["recipe: Recipe | str | PathLike[str] | None", "save_recipe: str | PathLike[str] | None"]
        within = [base for base, keys in known.items() if keys <= set(fields)]
        bases = [base for base in within if not any(known[base] < known[other] for other in within)]
        fresh = [field for field in fields if not any(field in known[base] for base in bases)] or ["pass"]
        lines.append("\n    ".join([f"class {name}({', '.join(bases) or 'TypedDict'}, total=False):", *fresh]) + "\n")
        known[name] = set(fields)
    return "\n\n".join(lines)


TYPES = {
    "_ReadingOptions": ["describe", "apply", "regress", "pca", "weights"],
    "DescribeOptions": ["describe"],
    "ApplyOptions": ["apply"],
    "_FittingOptions": ["regress", "pca", "weights", "rank", "sensitivity"],
    "RegressOptions": ["regress"],
    "ComponentOptions": ["pca"],
    "_WeighingOptions": ["weights", "rank", "sensitivity"],
    "WeighOptions": ["weights"],
    "SensitivityOptions": ["sensitivity"],
    "RankOptions": ["rank"],
    "ReportOptions": ["report"],
}
"""Each type has the options that all its commands take, and builds on the earlier types that it contains."""
PAGES = {"../src/loadstone/recipe/keywords.py": keywords, "methods.md": methods, "options.md": options}

if __name__ == "__main__":
    for name, make in PAGES.items():
        (DOCS / name).write_text(make(), encoding="utf-8")
