"""What must not matter, and what the engine promises about memory and threads."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import close, made_up, plain_weights, streamed
from threadpoolctl import threadpool_info, threadpool_limits

from loadstone import DataError, pca, weigh
from loadstone.numerics.moments import moments_of

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)
tables = st.builds(made_up, st.sampled_from([4, 9, 60, 257, 1500]), st.integers(3, 12), st.integers(0, 10**6))


@quick
@given(tables, st.integers(0, 99))
def test_order_units_offsets_and_signs(values, seed):
    random, (m, n) = np.random.default_rng(seed), values.shape
    rows, columns = random.permutation(m), random.permutation(n)
    changed = (
        (values + random.uniform(-1e4, 1e4, n)) * random.choice([-1, 1], n) * 10.0 ** random.integers(-290, 290, n)
    )
    close(weigh(changed[rows][:, columns]).weights, plain_weights(values)[columns], atol=1e-9)


@quick
@given(tables)
def test_layout_and_type(values):
    values = np.round(values * 1000)
    named = {f"c{j}": column for j, column in enumerate(values.T)}
    forms = [np.asfortranarray(values), np.repeat(values, 2, axis=1)[:, ::2], values[::-1], values.tolist()]
    forms += [values.astype(kind) for kind in ("f4", "i4", "i8", ">f8")]
    forms += [values.astype("i8") + 2**62, pd.DataFrame(named), pl.DataFrame(named), pa.table(named)]
    for form in forms:
        close(weigh(form).weights, plain_weights(values))


@quick
@given(tables, st.integers(1, 300), st.sampled_from([0, 1e9]), st.sampled_from([1, 2.0**-700, 2.0**700]))
def test_batch_size(values, size, offset, unit):
    values = np.round(values * 64) / 64
    close(weigh(streamed((values + offset) * unit, max(size, len(values) // 40))).weights, plain_weights(values))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("offset", [0, 1e9])
def test_the_threaded_pass(order, offset):
    values = np.round(made_up(250_003, 7) * 64) / 64
    given_ = np.asarray(np.column_stack([values + offset, np.full(len(values), 0.1)]), order=order)
    before = given_.copy()
    close(weigh(given_).weights, [*plain_weights(values), 0], atol=1e-12)
    assert np.array_equal(given_, before)


def test_a_column_that_differs_in_one_row_of_many_is_not_constant():
    values = made_up(50_000, 4)
    values[:, 3] = 0
    values[12_345, 3] = 1
    expected = plain_weights(values, 2)
    values[:, 3] = 1 + values[:, 3] * 2.0**-45
    close(weigh(values, n_components=2).weights, expected)
    close(weigh(streamed(values, 7000), n_components=2).weights, expected)


def test_a_late_bad_cell_is_named():
    values = made_up(300_000, 5)
    values[299_998, 3] = np.inf
    with pytest.raises(DataError, match='"x4" in row "299999"'):
        weigh(values)


def test_merged_moments_are_those_of_the_whole():
    values, weights = made_up(900, 4) + 1e9, np.random.default_rng(0).uniform(1, 9, 900)
    merged = moments_of(values[:301], weights[:301]).merge(moments_of(values[301:], weights[301:]))
    close(merged.cross / merged.divisor, np.cov(values - 1e9, rowvar=False, aweights=weights), rtol=1e-12)


@pytest.mark.parametrize(
    ("shape", "convert", "share"),
    [((1_000_000, 20), np.asarray, 0.1), ((1_000_000, 20), pl.DataFrame, 0.1), ((50, 30_000), np.asarray, 3)],
)
def test_no_copy_of_a_tall_table_and_no_square_of_a_wide_one(shape, convert, share):
    values = np.random.default_rng(0).random(shape)
    data = convert(values)
    with threadpool_limits(2):
        tracemalloc.start()
        assert weigh(data, n_components=3).to_dict()["n_rows"] == shape[0]
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < share * values.nbytes


def test_calls_from_several_threads_agree_and_restore_the_limits():
    values = made_up(200_000, 12)
    before = [library["num_threads"] for library in threadpool_info()]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: np.asarray(weigh(values).weights), range(8)))
    assert [library["num_threads"] for library in threadpool_info()] == before
    with threadpool_limits(1):
        alone = np.asarray(weigh(values).weights)
    assert np.array_equal(weigh(values).weights, alone)
    close(results, [alone] * 8, rtol=1e-13, atol=0)


def test_a_later_change_to_the_input_never_reaches_a_result():
    small, large = made_up(50, 4), made_up(50_000, 4)
    of_small, of_large, expected = pca(small), pca(large), np.asarray(pca(small).scores)
    small[:, 0] *= 2
    large[:, 0] *= 2
    close(of_small.scores, expected)
    with pytest.raises(DataError, match="changed"):
        np.asarray(of_large.scores)
