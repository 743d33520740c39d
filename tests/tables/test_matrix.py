"""Correlation and covariance matrices as they are printed."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

R = np.array([[1, 0.53, -0.2], [0.53, 1, 0.4], [-0.2, 0.4, 1]])


def completed(values):
    full = np.where(np.isnan(values), values.T, values)
    return np.where(np.isnan(full) & np.eye(len(full), dtype=bool), 1, full)


@pytest.mark.parametrize(
    "text",
    [
        ",A,B,C\nA,1,0.53,-0.2\nB,0.53,1,0.4\nC,-0.2,0.4,1\n",
        "A,B,C\n1,0.53,-0.2\n0.53,1,0.4\n-0.2,0.4,1\n",
        "A,B,C\nA,1,0.53,-0.2\nB,0.53,1,0.4\nC,-0.2,0.4,1\n",
        ",A,B,C\nC,-0.2,0.4,1\nA,1,0.53,-0.2\nB,0.53,1,0.4\n",
        "Table 2. Correlations\n;A;B;C\nA;1\nB;,53**;1\nC;−,20;,40*;1\nNote. * p < .05; ** p < .01\n",
        "A 1\nB .53 1\nC -.2 .4 1\n",
        ",A,B,C\nA,1,.53,-.2\nB,,1,.4\nC,,,1\n",
        "A,B,C\n1,.53,-.2\n1,.4\n1\n",
        ",A,B,C\nA\nB,.53\nC,-.2,.4\n",
        ",A,B,C\nB,.53\nC,-.2,.4\n",
        ",A,B\nB,.53\nC,-.2,.4\n",
        ",B,C\nA,.53,-.2\nB,,.4\n",
        ",A,B,C\nA,,.53,-.2\nB,,,.4\n",
        "A,B,C\n.53\n-.2,.4\n",
        "A\nB,.53\nC,-.2,.4\n",
        "Variable\t1\t2\t3\n1. A\t—\n2. B\t.53**\t—\n3. C\t-.20\t.40\t—\n",
        "Variable,M,SD,1,2\n1. A,3.2,1.1\n2. B,4.5,0.9,.53\n3. C,2.2,0.7,-.2,.4\n",
        ",,1,2,3\n1,A,1\n2,B,.53,1\n3,C,-.2,.4,1\n,Mean,3,4,5\n,SD,1,2,1\n",
    ],
)
def test_named_matrices(text, read):
    table = read(text, matrix=True)
    assert table.columns == ["A", "B", "C"]
    assert_array_equal(completed(table.values), R)


@pytest.mark.parametrize(
    "data",
    ["1\n.53 1\n-.2 .4 1\n", "1.000;0.530;-0.200\n0.530;1.000;0.400\n-0.200;0.400;1.000\n", R,
     [[1], [0.53, 1], [-0.2, 0.4, 1]]],
)  # fmt: skip
def test_nameless_matrices(data, read):
    table = read(data, matrix=True)
    assert table.columns == ["x1", "x2", "x3"]
    assert_array_equal(completed(table.values), R)


def test_a_nameless_triangle_that_cannot_be_covariances_lacks_its_diagonal(read):
    assert completed(read(".5\n.7,.4\n", matrix=True).values).tolist() == [[1, 0.5, 0.7], [0.5, 1, 0.4], [0.7, 0.4, 1]]


def test_no_rule_for_data_applies(read):
    names = ["id", "Total", "Year"]
    assert read(pd.DataFrame(R, index=names, columns=names), matrix=True).columns == names
    assert_array_equal(read(pd.DataFrame(R), matrix=True).values, R)
    assert read("4\n1,9\n2,3,16\n", matrix=True).values.diagonal().tolist() == [4, 9, 16]


def test_criteria_choose_rows_and_columns(data, read):
    table = read(data / "reference" / "harman74.csv", matrix=True, criteria=["Cubes", "VisualPerception"])
    assert table.values.tolist() == [[1, 0.318], [0.318, 1]]


def test_refusals(refusal):
    assert refusal("a,b\n1,2\n3,4\n5,6\n7,9\n", matrix=True).code == "not-square"
    assert refusal(np.ones((2, 3)), matrix=True).code == "not-square"
    assert refusal(",A,B\nA,1,.5\nB,.5x,1\n", matrix=True).cells == ((2, 1),)
    assert refusal(".5\n.2,.6\n", matrix=True).code == "ambiguous-matrix"
