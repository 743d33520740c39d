"""What a user would write without Loadstone."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from loadstone.numerics.arrays import in_bulk
from loadstone.numerics.moments import BLOCK_CELLS, column_spans
from loadstone.numerics.products import cross_products
from loadstone.numerics.threads import own_threads, spans, thread_map

try:
    import daal4py
except ImportError:  # it has no build for some processors
    daal4py = None


def communalities(values, vectors):
    kept = values >= 1
    weights = vectors[:, kept] ** 2 @ values[kept]
    return weights / weights.sum()


def scikit_learn(data, n_components=None):
    fitted = PCA(n_components).fit(StandardScaler().fit_transform(data))
    return communalities(fitted.explained_variance_, fitted.components_.T)


def numpy(data):
    return communalities(*np.linalg.eigh(np.corrcoef(data, rowvar=False)))


def onedal(data):
    fitted = daal4py.pca(method="defaultDense").compute(data)
    return communalities(fitted.eigenvalues[0], fitted.eigenvectors.T)


def products(data):
    """No rival, but a floor: the cross-products on every core and their `eigh`, with no centring and no checks."""
    m, n = data.shape
    with own_threads(m, n):
        blocks = spans(m, 2 * BLOCK_CELLS // n)
        return np.linalg.eigh(sum(thread_map(lambda rows: cross_products(data[rows]), blocks)))


def wide_products(data, q):
    """The floor for a wide table: standardising, the products of its rows, their `eigh` and q eigenvectors."""

    shares = np.full(len(data), 1 / len(data))

    @in_bulk()
    def standardised(columns):
        z = data[:, columns] - shares @ data[:, columns]
        z *= 1 / np.sqrt(np.einsum("ij,ij->j", z, z))
        return z, z @ z.T

    with own_threads(*data.shape):
        parts, grams = zip(*thread_map(standardised, column_spans(*data.shape)), strict=True)
        vectors = np.linalg.eigh(sum(grams))[1][:, -q:].T.copy()
        return list(thread_map(vectors.dot, parts))


def weighted(data, weights):
    covariances = np.cov(data, rowvar=False, aweights=weights)
    deviations = np.sqrt(np.diag(covariances))
    return communalities(*np.linalg.eigh(covariances / np.outer(deviations, deviations)))


def parallel_analysis(m, n, draws):
    random = np.random.default_rng(0)
    values = [np.linalg.eigvalsh(np.corrcoef(random.standard_normal((m, n)), rowvar=False)) for _ in range(draws)]
    return np.quantile(values, 0.95, axis=0)[::-1]


def bootstrap(data, draws):
    random = np.random.default_rng(0)
    return np.quantile(
        [numpy(data[random.integers(len(data), size=len(data))]) for _ in range(draws)], [0.025, 0.975], axis=0
    )


def drawn_products(data, draws):
    """The floor for a narrow table: the random picks, and one product of counts with each row's upper triangle."""
    m, n = data.shape
    terms, counts = np.ones((m, n * (n + 3) // 2)), np.ones((draws // 4, m))

    def part(seed):
        random = np.random.default_rng(seed)
        for _ in range(len(counts) // 25):
            random.integers(m, size=25 * m)
        return counts @ terms

    return lambda: list(thread_map(part, range(4)))


def drawn_eigenvalues(data, draws):
    """The floor for many criteria: the products of each draw's distinct rows, and their eigenvalues with no vectors."""
    z = (data - data.mean(axis=0)) / data.std(axis=0)

    def part(seed):
        random, products = np.random.default_rng(seed), []
        for _ in range(10):
            picked, counts = np.unique(random.integers(len(z), size=len(z)), return_counts=True)
            rows = z[picked]
            rows *= np.sqrt(counts)[:, None]
            products.append(rows.T @ rows)
        return np.linalg.eigvalsh(products)

    return lambda: list(thread_map(part, range(draws // 10)))


def leave_one_out(data):
    return [numpy(np.delete(data, row, axis=0)) for row in range(len(data))]


def sensitivity(data, draws=1000):
    """The weights of each draw and without each row. Gaps take the means of the rows at hand."""
    random, holed = np.random.default_rng(0), np.isnan(data).any()

    def refit(rows):
        return numpy(np.where(np.isnan(rows), np.nanmean(rows, axis=0), rows) if holed else rows)

    drawn = [refit(data[random.integers(len(data), size=len(data))]) for _ in range(draws)]
    return np.quantile(drawn, [0.025, 0.975], axis=0), [refit(np.delete(data, row, axis=0)) for row in range(len(data))]


def grid_search(factors, response):
    pipeline = make_pipeline(StandardScaler(), PCA(), LinearRegression())
    grid = {"pca__n_components": range(1, factors.shape[1] + 1)}
    folds = KFold(10, shuffle=True, random_state=0)
    return GridSearchCV(pipeline, grid, cv=folds, scoring="neg_root_mean_squared_error").fit(factors, response)


def ranking(data):
    z = StandardScaler().fit_transform(data)
    return np.argsort(-(z @ numpy(data)))
