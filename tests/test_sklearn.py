import pytest
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import close, frame, reference

from loadstone.sklearn import PCA, PCR


@parametrize_with_checks([PCA(), PCA(covariance=True, whiten=True), PCR()])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_a_pipeline_with_named_output_matches_r():
    table, expected = frame("swiss"), reference("swiss")["pcr"]
    factors, response = table[expected["predictors"]], table["Fertility"]
    pipeline = make_pipeline(PCA(2), LinearRegression()).set_output(transform="pandas").fit(factors, response)
    scores = pipeline[0].transform(factors)
    assert (list(scores.columns), list(scores.index)) == (["pca0", "pca1"], list(table.index))
    assert pipeline.score(factors, response) == pytest.approx(expected["r_squared"][1])
    close(PCR(2).fit(factors, response).coef_, expected["coefficients"]["values"][1])


def test_all_components_give_the_table_back():
    table = frame("usarrests")
    estimator = PCA(4, whiten=True)
    close(estimator.inverse_transform(estimator.fit_transform(table)), table)
