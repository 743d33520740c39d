"""A publisher's marks around numbers, settled by a button in Chromium."""

import numpy as np
import pandas as pd
import pytest
from web.browsing import go, open_file, press, rounded, shown_weights

from loadstone import weigh

pytestmark = pytest.mark.usefixtures("quick")

RNG = np.random.default_rng(5)
RATES = pd.DataFrame(
    RNG.uniform(50, 95, (40, 4)).round(1),
    pd.Index([f"Site {i}" for i in range(40)], name="Site"),
    ["Fed", "Weighed", "Vaccinated", "Enrolled"],
)
MARKED = RNG.random((40, 4)) < 0.15


@pytest.mark.parametrize(
    ("written", "button", "meant"),
    [
        ("-", "A dash stands for zero", RATES.mask(MARKED, 0)),
        (RATES.map("({})".format), "No number is negative", RATES),
        (RATES.map("({})".format), "They are really negative", RATES.mask(MARKED, -RATES)),
    ],
)
def test_a_button_settles_a_mark(page, written, button, meant):
    open_file(page, "rates.csv", RATES.astype(object).mask(MARKED, written).to_csv().encode())
    press(page, button)
    go(page, "Weights")
    assert shown_weights(page) == rounded(weigh(meant, unsigned=["none"]).weights)
