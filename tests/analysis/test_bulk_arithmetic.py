"""Blocks are multiplied in several ways and on several threads, and none of that may show in a result."""

import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from threadpoolctl import threadpool_limits

from loadstone.numerics import products
from loadstone.numerics.moments import moments_of
from loadstone.numerics.threads import thread_map


@pytest.mark.parametrize("small_kernels", [False, True])
@pytest.mark.parametrize("order", ["C", "F"])
def test_every_way_of_multiplying_gives_the_exact_products_of_whole_numbers(monkeypatch, small_kernels, order):
    monkeypatch.setattr(products, "has_small_kernels", lambda: small_kernels)
    random = np.random.default_rng(0)
    for n in (1, 2, 3, 5, 6, 7, 10, 33, 40, 41, 100, 101):
        for m in (1, 3, 127, 128, 389):
            whole = random.integers(-1000, 1000, (m, n))
            assert_array_equal(products.cross_products(np.array(whole, dtype=float, order=order)), whole.T @ whole)


@pytest.mark.parametrize("small_kernels", [False, True])
def test_a_tall_table_keeps_its_digits_beside_a_large_offset(monkeypatch, small_kernels):
    monkeypatch.setattr(products, "has_small_kernels", lambda: small_kernels)
    whole, size = np.random.default_rng(1).integers(-1000, 1000, (100_003, 9)), np.getbufsize()
    moments = moments_of(whole + 1e12)
    assert_allclose(moments.cross / moments.divisor, np.cov(whole, rowvar=False), rtol=0, atol=1e-8)
    assert np.getbufsize() == size


def test_results_and_failures_come_in_the_order_of_the_items():
    def work(item):
        if item >= 25:
            raise ValueError(item)
        return item, sum(thread_map(abs, range(-item, 0)))

    results = thread_map(work, range(40))
    assert [next(results) for _ in range(25)] == [(item, item * (item + 1) // 2) for item in range(25)]
    with pytest.raises(ValueError, match="25"):
        next(results)


def test_a_limit_of_one_thread_keeps_the_work_on_the_caller():
    with threadpool_limits(1):
        assert set(thread_map(lambda _: threading.get_ident(), range(20))) == {threading.get_ident()}
