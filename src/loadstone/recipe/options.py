"""The one table of options. Flags, keywords, their checks, the page's controls and the manual all come from it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Generic, Self, TypeVar, overload

from loadstone.locale import Flag, Words, say
from loadstone.methods.aggregation import AGGREGATIONS
from loadstone.methods.components import ROTATIONS
from loadstone.methods.mcdm import OTHER_METHODS
from loadstone.methods.preparation import POLICIES
from loadstone.methods.retention import RULES
from loadstone.methods.scaling import SCALINGS
from loadstone.methods.weighting import WEIGHTINGS
from loadstone.recipe import kinds
from loadstone.recipe.corrections import CORRECTIONS
from loadstone.recipe.kinds import FOLDS, NAMES, SEED, SHARE, STRUCTURE, SWITCH, VECTOR, WEIGHTS, Kind, choice, whole
from loadstone.recipe.reports import KINDS

T = TypeVar("T")

MOST_DRAWS = 100_000
RANKING = ("rank", "sensitivity", "report")
WEIGHING = ("weights", *RANKING)
CORRELATING = ("pca", *WEIGHING)
FITTING = ("regress", *CORRELATING)
CHOOSING = ("describe", *FITTING)
READING = ("apply", *CHOOSING)
ANALYSING = ("apply", *FITTING)
PCA, REGRESS = ("pca", "report"), ("regress", "report")
GROUPS = {
    "table": "The table",
    "preparation": "Preparation",
    "method": "The method",
    "ranking": "Weights and ranking",
    "report": "What is shown",
}
"""The sections of a recipe's file, with their headings in the help."""
COMPARED = {**{key: own for key, own in AGGREGATIONS.items() if not own.weighting}, **OTHER_METHODS}
"""The ranking methods that take any weights, and so can be compared."""
OPTIONS: dict[str, Option[Any]] = {}


class Option(Generic[T]):
    """One option. As an attribute of a recipe it gives the recipe's value.

    Attributes
    ----------
    verbs, unlisted
        The commands that take it, and those of them that do so only to say why it does not apply.
    label, help
        What the page calls it, and what the command's help and the docstrings say.
    idle, offers
        What the page calls it while it is not set, and the values that it offers where the kind lists none.
    follows
        The options that decide its value when it is automatic. If a recipe is overruled in one of those, a value that
        was only the automatic one is chosen afresh.
    command, saved
        Whether the command has a flag for it, and whether a recipe's file holds it.
    """

    def __init__(
        self,
        kind: Kind[T],
        group: str,
        verbs: tuple[str, ...],
        label: Words,
        help: str,
        *,
        unlisted: tuple[str, ...] = (),
        idle: Words = "",
        offers: Mapping[str, Any] | None = None,
        follows: tuple[str, ...] = (),
        command: bool = True,
        saved: bool = True,
    ) -> None:
        self.kind, self.group, self.verbs, self.label, self._help = kind, group, verbs, label, help
        self.unlisted, self.follows, self.command, self.saved = unlisted, follows, command, saved
        self.idle, self._offers = idle, offers

    def __set_name__(self, owner: type, key: str) -> None:
        self.key, self.flag = key, Flag(key)
        OPTIONS[key] = self

    @overload
    def __get__(self, recipe: None, owner: type) -> Self: ...
    @overload
    def __get__(self, recipe: object, owner: type) -> T: ...
    def __get__(self, recipe: object, owner: type) -> Self | T:
        return self if recipe is None else self.kind.unset

    @property
    def help(self) -> str:
        return f"{self._help} One of: {', '.join(self.kind.choices)}." if self.kind.choices else self._help

    @property
    def labels(self) -> dict[str, Words]:
        """What each of its choices is called."""
        return {key: getattr(entry, "label", entry) for key, entry in (self.kind.choices or self._offers or {}).items()}


def options_of(verb: str) -> list[Option[Any]]:
    """The options that a command takes, in the order of the table."""
    return [option for option in OPTIONS.values() if verb in option.verbs]


_HIDDEN = {"keep": say("Use them"), "drop": say("Leave them out")}
_ASK, _NONE = say("Ask me"), say("None")
_MARKS = {".": say("Point, as in 1,234.5"), ",": say("Comma, as in 1.234,5")}
_SEPARATORS = {
    ",": say("Commas"),
    ";": say("Semicolons"),
    "tab": say("Tabs"),
    "space": say("Spaces"),
    "|": say("Vertical bars"),
}
_ENCODINGS: dict[str, Words] = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1254": say("Turkish (Windows-1254)"),
    "cp1250": say("Central European (Windows-1250)"),
    "cp1251": say("Cyrillic (Windows-1251)"),
    "cp1252": say("Western (Windows-1252)"),
    "gb18030": say("Chinese (GB18030)"),
    "cp932": say("Japanese (Shift JIS)"),
}
_FOLDS = {"5": say("Five folds"), "10": say("Ten folds"), "loo": say("One row at a time")}
_INTERVALS = {"delta": say("Delta method"), "anderson": "Anderson"}
_ROTATIONS = {key: step.title for key, step in ROTATIONS.items()}


class Options:
    """Every option. One that is not set is None, False or empty, which for a choice of method means automatic."""

    # fmt: off
    label = Option(
        NAMES, "table", READING, say("Label"),
        "Columns that name the rows. By default: text columns, and ids, codes and years.")
    criteria = Option(
        NAMES, "table", CHOOSING, say("Criteria"),
        "Use only these columns as criteria.")
    exclude = Option(
        NAMES, "table", CHOOSING, say("Ignored"),
        "Leave out these columns.")
    names = Option(
        NAMES, "table", READING, say("Names"),
        "Names for the columns of a bare array, which are otherwise x1, x2 and so on.", command=False)
    sheet = Option(
        kinds.name("NAME"), "table", READING, say("Sheet"),
        "The workbook's sheet to read, or all to stack its sheets.")
    range = Option(
        kinds.text("A3:G10"), "table", READING, say("Range"),
        "The cells that hold the table, with its header.")
    correct = Option(
        CORRECTIONS, "table", READING, say("Corrected cells"),
        "Read a cell of the file as another value, such as C4=9. The file is not changed. Repeat it for each cell.")
    transpose = Option(
        SWITCH, "table", READING, say("Criteria in rows"),
        "The criteria are in rows, and the alternatives in columns.")
    where = Option(
        kinds.pairs("COLUMN=VALUE"), "table", READING, say("Only the rows where"),
        "Use only the rows with this value, or with one of several. Repeat it for each column.")
    names_from = Option(
        kinds.name("COLUMN"), "table", READING, say("Names of criteria from"),
        "The column of a long table that names the criteria.")
    values_from = Option(
        kinds.name("COLUMN"), "table", READING, say("Values from"),
        "The column of a long table that holds the values.")
    drop_row = Option(
        NAMES, "table", READING, say("Leave out an alternative"),
        "Leave out these rows.")
    keep_row = Option(
        NAMES, "table", READING, say("Keep"),
        "Keep these rows, although they look like totals.")
    hidden = Option(
        choice(_HIDDEN), "table", READING, say("Hidden rows and columns"),
        "What to do with hidden or filtered rows and columns.", idle=_ASK)
    levels = Option(
        kinds.words("WORDS"), "table", READING, say("Answers in order"),
        "Answers in words, lowest first. They count as 1, 2 and so on.")
    missing_values = Option(
        kinds.words("CODES"), "table", READING, say("Codes for missing"),
        "Codes that stand for a missing cell, such as -999, or none.")
    zeros = Option(
        kinds.words("MARKS"), "table", READING, say("Marks for zero"),
        "Marks that stand for zero, such as the dash of many statistical offices.")
    unsigned = Option(
        NAMES, "table", READING, say("Without signs"),
        "Columns in which brackets or a minus only mark an uncertain estimate, or none.")
    decimal = Option(
        kinds.text("MARK"), "table", READING, say("Decimal mark"),
        "The decimal mark, a point or a comma.", offers=_MARKS)
    separator = Option(
        kinds.text("CHAR"), "table", READING, say("Separator"),
        "The character between cells.", offers=_SEPARATORS)
    encoding = Option(
        kinds.text("NAME"), "table", READING, say("Encoding"),
        "The text encoding, such as utf-8 or cp1254.", offers=_ENCODINGS)
    row_weights = Option(
        VECTOR, "table", READING, say("Row weight"),
        "A column of survey or population weights.")
    period = Option(
        kinds.name("COLUMN"), "table", READING, say("Period"),
        "The column of years or waves, for a panel.")
    by = Option(
        kinds.name("COLUMN"), "table", FITTING, say("A fit for each"),
        "Fit each year or group in this column by itself, and compare them.")
    matrix = Option(
        SWITCH, "table", CORRELATING, say("A correlation or covariance matrix"),
        "The file is a correlation or covariance matrix, full or one triangle.", unlisted=("rank", "sensitivity"))
    n_rows = Option(
        whole(3, metavar="M"), "table", CORRELATING, say("Rows behind the matrix"),
        "The number of rows that the matrix was computed from.", unlisted=("rank", "sensitivity"))
    scheduler = Option(
        kinds.text("ADDRESS"), "table", READING, say("Cluster"),
        "Read a folder or glob on the Dask cluster at this address.", saved=False)

    structure = Option(
        STRUCTURE, "preparation", FITTING, say("Structure"),
        "A table, or a sheet of the same workbook, that gives each criterion its parent, direction, weight, title, "
        "denominator, transform and goalposts.")
    missing = Option(
        choice(POLICIES), "preparation", ANALYSING, say("Missing cells"),
        "What to do about missing cells. By default they stop the run.", idle=_ASK)
    categorical = Option(
        NAMES, "preparation", FITTING, say("Categories"),
        "Give each category of these columns a 0/1 column. They may hold text, value labels or codes.")
    log = Option(
        NAMES, "preparation", FITTING, say("Logarithm"),
        "Take natural logarithms of these criteria.")
    winsorise = Option(
        SWITCH, "preparation", FITTING, say("Treat outliers"),
        "Draw in up to five extreme values of each strongly skewed criterion, or else take its logarithm.")
    differences = Option(
        SWITCH, "preparation", REGRESS, say("Changes between periods"),
        "Regress the changes from each period to the next, within each unit of a panel.")

    response = Option(
        VECTOR, "method", REGRESS, say("Response"),
        "The column to explain.")
    n_components = Option(
        whole(1, metavar="Q"), "method", FITTING, say("Components kept"),
        "Keep exactly this many components.")
    retain = Option(
        choice(RULES), "method", FITTING, say("Rule"),
        "The rule for how many to keep. Default: kaiser; in a regression, cross-validation.")
    variance = Option(
        SHARE, "method", FITTING, say("Share of variance"),
        "Keep the fewest components that hold this share, such as 0.85.")
    covariance = Option(
        SWITCH, "method", CORRELATING, say("Covariances"),
        "Decompose covariances. Not for weights.", unlisted=WEIGHING)
    spearman = Option(
        SWITCH, "method", CORRELATING, say("Of the ranks (Spearman)"),
        "Use the correlations of ranks. Scores still come from the values.")
    polychoric = Option(
        SWITCH, "method", CORRELATING, say("Of ordinal answers (polychoric)"),
        "Use polychoric correlations, for ratings and yes-or-no answers. Scores still come from the values.")
    supplementary = Option(
        NAMES, "method", PCA, say("Supplementary"),
        "Columns that take no part in the fit, and are related to the components. For codes, name them as categorical "
        "too.")
    rotate = Option(
        choice(_ROTATIONS), "method", PCA, say("Rotation"),
        "Rotate the kept components.", idle=_NONE)
    intervals = Option(
        choice(_INTERVALS), "method", PCA, say("Intervals for the eigenvalues"),
        "Show eigenvalue intervals by this method. Default: delta.")
    component_names = Option(
        kinds.words("NAMES"), "method", PCA, say("Names"),
        "Your names for the components.")
    groups = Option(
        whole(2, 100, "K"), "method", PCA, say("Groups of rows"),
        "Divide the rows into this many groups.")
    folds = Option(
        FOLDS, "method", REGRESS, say("Cross-validation"),
        "Cross-validation folds. Default: 10, or loo up to 100 rows.", offers=_FOLDS)
    draws = Option(
        whole(1, MOST_DRAWS), "method", FITTING, say("Draws"),
        "Draws for the bootstrap and parallel analysis. Default: 1000.")
    seed = Option(
        SEED, "method", FITTING, say("Seed"),
        "The seed of those draws and of the folds. Default: 0.")

    scheme = Option(
        choice(WEIGHTINGS), "ranking", WEIGHING, say("Scheme"),
        "Where the weights come from. Default: communality, or given if there are weights.",
        follows=("method", "weights", "structure"))
    weights = Option(
        WEIGHTS, "ranking", WEIGHING, say("Own weights"),
        "Your own weight for each criterion and pillar. They are scaled to sum to 1.")
    cost = Option(
        NAMES, "ranking", WEIGHING, say("Less is better"),
        "The criteria where less is better. The others are benefits.")
    all_benefit = Option(
        SWITCH, "ranking", WEIGHING, say("More is better"),
        "More is better for every criterion.")
    pillar = Option(
        kinds.pairs("NAME=A,B"), "ranking", WEIGHING, say("Pillar"),
        "A pillar and its criteria. Repeat it for each pillar.")
    method = Option(
        choice(AGGREGATIONS), "ranking", RANKING, say("Method"),
        "How weights and values become a score. Default: sum.")
    normalize = Option(
        choice(SCALINGS), "ranking", RANKING, say("Scaling"),
        "How values are scaled. Default: zscore; for topsis, vector; with goalposts or for geometric, minmax.",
        follows=("method", "structure"))
    compare = Option(
        kinds.several(COMPARED), "ranking", RANKING, say("Compare with"),
        f"Also rank by these methods, with a consensus: {', '.join(COMPARED)} or all. All but the first three need "
        "the mcdm extra.", offers=COMPARED)
    quantiles = Option(
        whole(2, 1000, "K"), "ranking", ("rank", "report"), say("Quantile groups"),
        "Divide the scores into this many quantile groups.", idle=_NONE)

    kind = Option(
        choice(KINDS), "report", ("report",), say("Kind of report"),
        "The kind of paper. By default it follows from the other options.")
    title = Option(
        kinds.text("TEXT"), "report", ("report",), say("Title"),
        "The title of the report.")
    full = Option(
        SWITCH, "report", ("report",), say("Full report"),
        "Add the side calculations and the other methods as an appendix.")
    show = Option(
        kinds.words("PARTS"), "report", ("report",), say("Details"),
        "Add these details, by the names that pca and sensitivity take, or all.")
    # fmt: on
