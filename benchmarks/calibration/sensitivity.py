"""What `bootstrap` and `sensitivity` claim of the weights, the ranks and the winner."""

import numpy as np

import loadstone
from benchmarks.calibration.populations import (
    GAPS,
    LONER,
    ONE_FACTOR,
    PANEL,
    POPULATIONS,
    SIZES,
    SKEWED,
    Population,
    factors,
)
from benchmarks.calibration.rates import Rates, coverage, quick, rate, worst_coverage

DRAWS = 400
MOST_FALSE = 0.05
MANY_GAPS = ONE_FACTOR.but("20% gaps", gaps=0.2)
EVEN = Population("equal loadings", factors([0.7] * 6))


def options_for(population, missing="mean"):
    return {"draws": DRAWS, "missing": missing if population.gaps else None}


def _weight_rates(rates, population, units, tables, name, **options):
    truth, covered, widths, wrongly_largest, said, wrongly_firm, firm = population.weights, [], [], [], [], [], []
    for table in population.tables(units, tables):
        try:
            result = loadstone.bootstrap(table, **options)
        except loadstone.DataError:  # two columns share too few rows
            continue
        if result.withheld:
            continue
        low, high = result.intervals.values.T
        covered.append((low <= truth) & (truth <= high))
        widths.append(high - low)
        said.append(result.largest is not None)
        wrongly_largest.append(said[-1] and truth[population.names.index(result.largest)] < truth.max() - 1e-9)
        firm.append(np.isin(population.names, result.firm))
        weights = result.weights.array
        wrongly_firm.append(firm[-1] & (np.abs(truth - weights) > weights / 4))
    rates.add(
        name,
        units,
        rate(np.arange(tables) < len(covered)),
        coverage(covered, units),
        worst_coverage(covered),
        float(np.mean(widths).round(3)) if widths else "–",
        rate(said),
        rate(wrongly_largest, most=MOST_FALSE),
        rate(firm),
        rate(wrongly_firm, most=MOST_FALSE),
    )


_WEIGHTS = ("rows", "given", "covered", "worst weight", "width", "largest named", "wrongly", "firm", "wrongly firm")


@quick(tables=40, populations=(ONE_FACTOR, LONER, PANEL), sizes=(20,))
def weight_intervals(tables, populations=(*POPULATIONS, EVEN), sizes=SIZES):
    """95% intervals of the weights, "has the largest weight" and "firm". Gaps are filled with means."""
    rates = Rates(("population", *_WEIGHTS))
    for population in populations:
        for units in sizes:
            _weight_rates(rates, population, units, tables, population.name, **options_for(population))
    return rates


def weights_with_gaps(tables, sizes=(20, 50, 300)):
    """The same with a fifth of the cells missing, under each policy."""
    rates = Rates(("policy", *_WEIGHTS))
    for missing in ("mean", "median", "pairwise", "impute"):
        for units in sizes:
            slow = missing in ("median", "impute")
            options = {"missing": missing, "draws": DRAWS // 4 if slow else DRAWS}
            _weight_rates(rates, MANY_GAPS, units, tables // 4 if slow else tables, missing, **options)
    return rates


def _true_ranks(population, values):
    """By the true weights and deviations, which are alike for all columns. Of a panel, in its last year."""
    scores = (values[population.years - 1 :: population.years] if population.years else values) @ population.weights
    return 1 + (scores[:, None] + 1e-9 < scores).sum(axis=1)


@quick(tables=12, populations=(ONE_FACTOR,), sizes=(20,))
def ranks_and_winner(tables, populations=tuple(own for own in POPULATIONS if own is not GAPS), sizes=SIZES):
    """95% rank intervals and "the winner holds", against the ranks that the true weights give the same rows."""
    rates = Rates(("population", "rows", "covered", "width", "holds", "holds wrongly", "true winner if not"))
    for population in populations:
        for units in sizes:
            covered, widths, holds, right = [], [], [], []
            for random in population.generators(units, tables):
                values = population.values(units, random) + 10
                period = "Year" if population.years else None
                result = loadstone.sensitivity(population.table(values), all_benefit=True, period=period, draws=DRAWS)
                table = result.ranks.intervals
                rows = [int(label.split()[1]) if period else int(label) - 1 for label in table.rows[:units]]
                truth, (_, low, high, _) = _true_ranks(population, values)[rows], table.values[:units].T
                if not np.isnan(low[0]):
                    covered.append((low <= truth) & (truth <= high))
                    widths.append(high - low)
                holds.append(result.winner.holds)
                right.append(truth[0] == 1)
            holds, right = np.array(holds), np.array(right)
            rates.add(
                population.name,
                units,
                coverage(covered, units),
                float(np.mean(widths).round(1)),
                rate(holds),
                rate(~right[holds], most=MOST_FALSE),
                rate(right[~holds]),
            )
    return rates


def winner_as_weighed(tables, populations=(ONE_FACTOR, SKEWED), sizes=SIZES):
    """That the winner holds with the given weights, against the ranks that they give at the true deviations."""
    rates = Rates(("population", "rows", "holds under every scheme", "holds as weighed", "wrongly"))
    for population in populations:
        for units in sizes:
            holds, kept, right = [], [], []
            for random in population.generators(units, tables):
                values = population.values(units, random) + 10
                weights = random.dirichlet(np.full(values.shape[1], 3.0))
                given = {f"x{j + 1}": weight for j, weight in enumerate(weights)}
                winner = loadstone.sensitivity(values, all_benefit=True, weights=given, draws=DRAWS).winner
                holds.append(winner.holds)
                kept.append(winner.holds_as_weighed)
                right.append(int(winner.label) - 1 == (values @ weights).argmax())
            wrongly = rate(~np.array(right)[kept], most=MOST_FALSE)
            rates.add(population.name, units, rate(holds), rate(kept), wrongly)
    return rates


def few_rows(tables, sizes=(6, 8)):
    """The same on the shortest tables, of four criteria. Below 8 rows or units, no intervals are given."""
    four = Population("one factor", factors([0.9, 0.8, 0.6, 0.4]))
    loner = Population("a loner", factors([0.9, 0.8, 0.7], [0.0]))
    return weight_intervals(tables, (four, loner, four.but("panel of 10 years", years=10)), sizes)


STUDIES = (weight_intervals, few_rows, weights_with_gaps, ranks_and_winner, winner_as_weighed)
