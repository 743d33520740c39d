"""Time rivals in turns, and print one line for each comparison."""

import time

import numpy as np

MISSED = []


def table(m, n, seed, factors=3):
    """Correlated columns with unequal units and offsets, as real criteria have."""
    random = np.random.default_rng(seed)
    values = random.standard_normal((m, n))
    common, mixing = random.standard_normal((m, factors)), random.standard_normal((factors, n))
    units = 10 ** random.uniform(-1, 2, n)
    offsets = units * random.uniform(-50, 50, n)
    for start in range(0, m, 50_000):
        rows = values[start : start + 50_000]
        rows += common[start : start + 50_000] @ mixing
        rows *= units
        rows += offsets
    return values


def race(rivals, seconds=1.5, least=3):
    """The best time of each function. Each first rests, so that a rival's spinning threads have gone to sleep."""
    best = {}
    for _ in range(min(2, least)):
        for name, run in rivals.items():
            time.sleep(0.15)
            started, runs = time.perf_counter(), 0
            while runs < (least + 1) // 2 or time.perf_counter() - started < seconds / len(rivals) / 2:
                before = time.perf_counter()
                run()
                best[name] = min(best.get(name, np.inf), time.perf_counter() - before)
                runs += 1
    return best


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def line(work, figure, *remarks):
    print(f"{work:<62} {figure:>10}  {'; '.join(remarks)}", flush=True)


def judged(work, text, value, least=None, most=None):
    """A figure with its target, if it has one."""
    if least is None and most is None:
        return text
    met = value >= least if most is None else value <= most
    if not met:
        MISSED.append(f"{work}: {text}")
    return f"{text} (target {'at least' if most is None else 'at most'} {least or most:g}{'' if met else ', MISSED'})"


def compare(work, ours, peers=None, targets=None, floor=None, **how):
    """Time our function beside its peers, and return peer time ÷ our time for each.

    `floor` does only the arithmetic that our function cannot do without.
    """
    times = race({"ours": ours, **(peers or {}), **({"floor": floor} if floor else {})}, **how)
    ratios = {name: times[name] / times["ours"] for name in peers or {}}
    remarks = [judged(work, f"{name} {r:,.2f}×", r, (targets or {}).get(name)) for name, r in ratios.items()]
    if floor:
        remarks.append(f"floor {duration(times['floor'])}")
    line(work, duration(times["ours"]), *remarks)
    return ratios
