"""The works that the steps cite."""

from __future__ import annotations

from typing import NamedTuple


class Reference(NamedTuple):
    """`surnames` serve the citation in running text, and `entry` follows the year in the list of references."""

    surnames: tuple[str, ...]
    authors: str
    year: int
    entry: str

    def __str__(self) -> str:
        return f"{self.authors} ({self.year}). {self.entry}"


def _work(authors: str, year: int, entry: str) -> Reference:
    return Reference(tuple(author.split(",")[0] for author in authors.split("; ")), authors, year, entry)


REFERENCES = {
    "anderson": _work(
        "Anderson, T. W.", 1963,
        "Asymptotic theory for principal component analysis. The Annals of Mathematical Statistics, 34(1), 122–148.",
    ),
    "bartlett": _work(
        "Bartlett, M. S.", 1950,
        "Tests of significance in factor analysis. British Journal of Psychology, Statistical Section, 3(2), 77–85.",
    ),
    "belsley": _work("Belsley, D. A.; Kuh, E.; Welsch, R. E.", 1980, "Regression Diagnostics. Wiley."),
    "cattell": _work(
        "Cattell, R. B.", 1966,
        "The scree test for the number of factors. Multivariate Behavioral Research, 1(2), 245–276.",
    ),
    "critchley": _work(
        "Critchley, F.", 1985, "Influence in principal components analysis. Biometrika, 72(3), 627–636."
    ),
    "efron": _work(
        "Efron, B.", 1979, "Bootstrap methods: another look at the jackknife. The Annals of Statistics, 7(1), 1–26."
    ),
    "filmer": _work(
        "Filmer, D.; Pritchett, L. H.", 2001,
        "Estimating wealth effects without expenditure data—or tears. Demography, 38(1), 115–132.",
    ),
    "hendrickson": _work(
        "Hendrickson, A. E.; White, P. O.", 1964,
        "Promax: a quick method for rotation to oblique simple structure. "
        "British Journal of Statistical Psychology, 17(1), 65–70.",
    ),
    "horn": _work(
        "Horn, J. L.", 1965,
        "A rationale and test for the number of factors in factor analysis. Psychometrika, 30(2), 179–185.",
    ),
    "hotelling": _work(
        "Hotelling, H.", 1933,
        "Analysis of a complex of statistical variables into principal components. "
        "Journal of Educational Psychology, 24(6), 417–441.",
    ),
    "hwang": _work(
        "Hwang, C.-L.; Yoon, K.", 1981, "Multiple Attribute Decision Making: Methods and Applications. Springer."
    ),
    "jennrich": _work(
        "Jennrich, R. I.; Sampson, P. F.", 1966, "Rotation for simple loadings. Psychometrika, 31(3), 313–323."
    ),
    "jolliffe": _work("Jolliffe, I. T.", 2002, "Principal Component Analysis, 2nd edition. Springer."),
    "josse": _work(
        "Josse, J.; Husson, F.", 2012,
        "Handling missing values in exploratory multivariate data analysis methods. "
        "Journal de la Société Française de Statistique, 153(2), 79–99.",
    ),
    "kaiser-kmo": _work(
        "Kaiser, H. F.; Rice, J.", 1974,
        "Little Jiffy, Mark IV. Educational and Psychological Measurement, 34(1), 111–117.",
    ),
    "kaiser-rule": _work(
        "Kaiser, H. F.", 1960,
        "The application of electronic computers to factor analysis. "
        "Educational and Psychological Measurement, 20(1), 141–151.",
    ),
    "kaiser-varimax": _work(
        "Kaiser, H. F.", 1958,
        "The varimax criterion for analytic rotation in factor analysis. Psychometrika, 23(3), 187–200.",
    ),
    "kish": _work("Kish, L.", 1965, "Survey Sampling. Wiley."),
    "massy": _work(
        "Massy, W. F.", 1965,
        "Principal components regression in exploratory statistical research. "
        "Journal of the American Statistical Association, 60(309), 234–256.",
    ),
    "mauchly": _work(
        "Mauchly, J. W.", 1940,
        "Significance test for sphericity of a normal n-variate distribution. "
        "The Annals of Mathematical Statistics, 11(2), 204–209.",
    ),
    "oecd": _work(
        "OECD; JRC", 2008,
        "Handbook on Constructing Composite Indicators: Methodology and User Guide. OECD Publishing.",
    ),
    "spearman": _work(
        "Spearman, C.", 1904,
        "The proof and measurement of association between two things. "
        "The American Journal of Psychology, 15(1), 72–101.",
    ),
    "stone": _work(
        "Stone, M.", 1974,
        "Cross-validatory choice and assessment of statistical predictions. "
        "Journal of the Royal Statistical Society, Series B, 36(2), 111–147.",
    ),
    "velicer": _work(
        "Velicer, W. F.", 1976,
        "Determining the number of components from the matrix of partial correlations. Psychometrika, 41(3), 321–327.",
    ),
    "ward": _work(
        "Ward, J. H.", 1963,
        "Hierarchical grouping to optimize an objective function. "
        "Journal of the American Statistical Association, 58(301), 236–244.",
    ),
    "wilks": _work(
        "Wilks, S. S.", 1935,
        "On the independence of k sets of normally distributed statistical variables. Econometrica, 3(3), 309–326.",
    ),
}  # fmt: skip
