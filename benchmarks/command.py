"""The command, as a whole process, on files."""

import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks import files
from benchmarks.timing import duration, judged, line, table

LOADSTONE = str(Path(sys.executable).with_name("loadstone"))
SCRIPT, POLARS, *FLOORS = files.PEERS


def run(*arguments, repeats=3):
    return files.measure([LOADSTONE, *map(str, arguments)], repeats)


def report(work, ours, *remarks, most_megabytes=None):
    memory = judged(work, f"{ours.megabytes:.0f} MB", ours.megabytes, most=most_megabytes)
    line(work, duration(ours.seconds), *remarks, memory)


def weights(work, path, targets, *options, repeats=3, most_megabytes=400):
    """`loadstone weights` beside the scripts that `targets` names."""
    ours, remarks = run("weights", path, *options, repeats=repeats), []
    for name, target in targets.items():
        peer = files.measure(files.peer(name, path), min(repeats, 3))
        ratio = peer.seconds / ours.seconds
        remarks.append(
            judged(work, f"{name} {ratio:.2f}× ({duration(peer.seconds)}, {peer.megabytes:.0f} MB)", ratio, target)
        )
    report(work, ours, *remarks, most_megabytes=most_megabytes)
    return ours


def _small_table(folder, seed):
    frame = pd.DataFrame(table(50, 10, seed)).round(3).add_prefix("c").rename("row {}".format)
    frame.to_csv(path := folder / "small.csv", index_label="name")
    return path


def small_files(seed):
    """weights and the Word report on a small table."""
    with tempfile.TemporaryDirectory() as name:
        path, work = _small_table(Path(name), seed), "report, 50 × 10, docx"
        weights("weights, 50 × 10 CSV", path, {SCRIPT: 5}, repeats=9)
        peer = files.measure([sys.executable, "-c", "import matplotlib.pyplot, scipy.special, docx"])
        ours = run("report", path, "--all-benefit", "-o", path.with_suffix(".docx"))
        ratio = peer.seconds / ours.seconds
        report(work, ours, judged(work, f"importing pyplot, scipy.special and docx {ratio:.2f}×", ratio, 0.5))


def large_files(seed):
    """weights, pca, rank and regress on 2,000,000 × 30."""
    for kind, write, target in (("CSV", files.write_csv, 3), ("Parquet", files.write_parquet, 3.2)):
        with tempfile.TemporaryDirectory() as name:
            path = write(Path(name))
            weights(f"weights, 2,000,000 × 30 {kind}", path, {SCRIPT: target, POLARS: 1.6, **dict.fromkeys(FLOORS)})
            for verb, *options in (["pca"], ["rank", "--all-benefit"], ["regress", "--response", "c7"]):
                report(f"{verb}, the same {kind}", run(verb, path, *options, repeats=1), most_megabytes=400)


def other_commands(seed):
    """The other commands and formats, on a small table and on large ones."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        path, model = _small_table(folder, seed), folder / "model.json"
        for call in (["pca"], ["rank", "--all-benefit", "--save", model], ["sensitivity", "--all-benefit"]):
            report(f"{call[0]}, 50 × 10", run(call[0], path, *call[1:]))
        report("regress, 50 × 10", run("regress", path, "--response", "c0"))
        report("apply, 50 × 10", run("apply", model, path))
        for ending in ("html", "xlsx", "pdf", "tex"):
            ours = run("report", path, "--all-benefit", "-o", out := folder / f"report.{ending}", repeats=2)
            report(f"report, 50 × 10, {ending}", ours, f"file {out.stat().st_size / 1e6:.2f} MB")
        path, scores = files.write_parquet(folder), folder / "scores.parquet"
        run("rank", path, "--all-benefit", "--save", model, repeats=1)
        report("apply, 2,000,000 × 30 Parquet, to Parquet", run("apply", model, path, "-o", scores), most_megabytes=400)
        report("pca, the same, scores to Parquet", run("pca", path, "-o", scores, repeats=1))
        path, out = files.write_parquet(folder, 1_000_000, 10), folder / "report.html"
        report(
            "sensitivity, 1,000,000 × 10 Parquet", run("sensitivity", path, "--all-benefit", "--seed", seed, repeats=1)
        )
        ours, size = run("report", path, "--all-benefit", "-o", out, repeats=1), out.stat().st_size / 1e6
        report("report, the same, html", ours, judged("large report", f"file {size:.2f} MB", size, most=5))


def kinds_of_file(seed):
    """weights on other kinds of large file."""
    with tempfile.TemporaryDirectory() as name:
        for kind in files.CSV_KINDS[1:]:
            path, options = files.write_csv(Path(name), kind=kind), ["--missing", "drop"] if kind == "gaps" else []
            weights(f"weights, 2,000,000 × 30 CSV, {kind}", path, {}, *options, repeats=1)
            path.unlink()
        workbook = files.write_workbook(Path(name))
        weights("weights, 100,000 × 10 workbook", workbook, {SCRIPT: None}, repeats=1, most_megabytes=None)


def long_files(seed):
    """Memory at ten times the rows. This writes about 5 GB at a time to the temporary folder."""
    for kind, write in (("CSV", files.write_csv), ("Parquet", files.write_parquet)):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            path = write(folder, 20_000_000)
            weights(f"weights, 20,000,000 × 30 {kind}", path, {}, repeats=1)
            if kind == "Parquet":
                run("rank", write(folder, 1000), "--all-benefit", "--save", folder / "model.json", repeats=1)
                applied = run("apply", folder / "model.json", path, "-o", folder / "scores.parquet", repeats=1)
                report("apply, the same, to Parquet", applied, most_megabytes=400)


SUITES = [small_files, large_files, other_commands, kinds_of_file, long_files]
