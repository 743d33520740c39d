"""Write the pages of the manual that come from the code: the methods, and the command's options."""

from pathlib import Path

from loadstone.cli import main
from loadstone.cli.flags import GROUPS
from loadstone.methods import CHAPTERS
from loadstone.methods.references import REFERENCES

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
            function = f"{step.function.__module__}.{step.function.__qualname__}"
            lines += [f"### {step.title}", *(f"```math\n{latex}\n```" for latex in step.latex)]
            lines += [
                str(step.explanation),
                f"{'Background' if step.common else 'Source'}: {cited}. Code: `{function}`.",
            ]
    lines += ["## References", "\n".join(sorted(f"- {work}" for work in REFERENCES.values()))]
    return "\n\n".join(lines) + "\n"


def options():
    lines = [
        "# Options",
        MADE_BY.format("src/loadstone/cli/flags.py"),
        "An option means the same on every command. In Python it is a keyword with underscores, and `--components` is "
        "`n_components`. [The command](command.md) has the rules that hold for all of them.",
    ]
    for title, group in GROUPS.items():
        rows = ["| option | meaning | commands |", "| --- | --- | --- |"]
        for key in group:
            having = {name: p for name, command in main.commands.items() for p in command.params if p.name == key}
            having = {name: p for name, p in having.items() if not p.hidden}
            option = next(iter(having.values()))
            spelling = " ".join(filter(None, ["/".join(option.opts + option.secondary_opts), option.metavar]))
            meaning = group[key][0] if key == "output" else option.help
            rows.append(f"| `{spelling.replace('|', ' or ')}` | {meaning} | {', '.join(having)} |")
        lines += [f"## {title}", "\n".join(rows)]
    return "\n\n".join(lines) + "\n"


PAGES = {"methods.md": methods, "options.md": options}

if __name__ == "__main__":
    for name, make in PAGES.items():
        (DOCS / name).write_text(make(), encoding="utf-8")
