"""Every setting as a keyword, for editors and type checkers. A test keeps this in step with the groups' fields."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

from kmapp.settings.fitting import Init, Linkage, Method, Metric, Replacement, Rule
from kmapp.settings.preparation import Missing, Outliers, Reduction, Role, Scale, Transform, Treatment, ViewName
from kmapp.settings.reading import DateOrder, Decimal
from kmapp.settings.shaping import DataKind


class Options(TypedDict, total=False):
    """The keywords of `analyze` and `with_options`. ``help(kmapp.analyze)`` lists them with their defaults.

    Examples
    --------
    >>> import kmapp
    >>> options: kmapp.Options = {"k": 2, "scale": "robust"}
    >>> kmapp.analyze(kmapp.load_sample("iris"), **options).k
    2
    """

    # Reading
    encoding: str | None
    """The text encoding, such as utf-8, cp1252 or gb18030."""
    separator: str | None
    """Between cells: one character, or comma, semicolon, tab, space, blanks, wide-blanks or none."""
    decimal: Decimal | None
    """The decimal mark; the other one groups thousands."""
    header_row: int | None
    """The line that holds the column names, counted from 1; 0 if there is none."""
    header_height: int | None
    """How many lines the header takes, a line of units included."""
    footer_rows: int | None
    """How many rows at the end are not data; 0 keeps totals and notes as rows."""
    sheet: str | int | None
    """The workbook's sheet, by name or by number from 1."""
    date_order: DateOrder | None
    """How to read a date such as 01/02/2024."""
    number_columns: Sequence[str]
    """A column to read as numbers; its other cells count as missing."""
    text_columns: Sequence[str]
    """A column to keep as text, as typed."""

    # Shaping
    kind: DataKind
    """What the file holds. For text and series, also name the columns to fit."""
    customer_column: str | None
    """Transactions: who bought."""
    date_column: str | None
    """Transactions: when."""
    amount_column: str | None
    """Transactions: the total of each line."""
    quantity_column: str | None
    """Transactions: how many; below zero for a return."""
    price_column: str | None
    """Transactions: the price of one, if no line total."""
    order_column: str | None
    """Transactions: the order or invoice number."""
    every_line: bool
    """Transactions: count every line, whatever its status or currency."""
    as_of: str | None
    """Transactions: the last day that counts, as 2024-06-30; by default the file's last."""
    period_days: int | None
    """Transactions: count only this many days, up to the last."""
    latitude_column: str | None
    """Geo: degrees north."""
    longitude_column: str | None
    """Geo: degrees east."""
    position: float
    """Image: how much a pixel's place counts beside its colour; try 1."""

    # Preparation
    derive: Mapping[str, str]
    """A new column from a formula, as in {"Per order": "Spend / Orders"}."""
    where: str
    """Cluster only these rows, as in 'Age >= 55 and Region = North'."""
    lassos: Sequence[str]
    """Rows that were picked on the map, as the Reproduce tab writes them."""
    columns: str | Iterable[str] | None
    """Fit exactly these columns."""
    batteries: str | Iterable[str]
    """Fit these batteries, each named by one of its columns."""
    roles: Mapping[str, Role]
    """fit, describe, outcome, label, weight or ignore."""
    transforms: Mapping[str, Transform]
    """One column's transform."""
    column_weights: Mapping[str, float]
    """How much a column counts."""
    treat_as: Mapping[str, Treatment]
    """Fit a column as a number or a category."""
    missing_codes: Mapping[str, Sequence[float]]
    """Values that mean missing, as in 'age=-1,999', in place of those found."""
    scales: Mapping[str, Sequence[str]]
    """Answers from low to high, as in 'Q1=never,sometimes,often'."""
    labels: Mapping[str, str]
    """What to call a column, as in 'Q1=Age'."""
    find_codes: bool
    """Look for values such as -999 that mean missing."""
    drop_duplicates: bool
    """Set aside rows that repeat an earlier one."""
    transform: Transform
    """For skewed columns."""
    scale: Scale
    """How columns are made comparable."""
    missing: Missing
    """What to do about missing values."""
    outliers: Outliers
    """Pull far values in, keep them, or set their rows aside."""
    outlier_share: float
    """The share that a detector sets aside."""
    reduce: Reduction
    """Reduce the columns before clustering."""
    variance: float
    """The share of the variance that pca keeps."""
    components: int
    """How many components svd keeps."""
    text_model: str
    """Text: words; or sentences, which downloads a 24 MB model once; or a model's name or folder."""
    view: ViewName
    """The space to cluster in; plain unless another is clearly better."""

    # Search
    max_k: int | None
    """The largest k to compare; 10, or more while the best is at the edge."""

    # Fitting
    k: int | None
    """How many segments; suggested by default."""
    steps: Sequence[str]
    """After the fit, in order, as in 'merge 2 4' or 'split 1 into 3'."""
    min_size: float | None
    """The least size of a segment; under 1, a share."""
    max_size: float | None
    """The greatest size of a segment; under 1, a share."""
    equal_sizes: bool
    """Make the segments equal in size."""
    size_by: str | None
    """Measure sizes by this column's total, and not in rows."""
    method: Method
    """The clustering method."""
    metric: Metric
    """The distance; it must suit the method."""
    init: Init
    """How the first centres are chosen."""
    refine: bool
    """Refine by centre swaps and single-row moves."""
    restarts: int | None
    """Starts to try; 1 to 10 by table size."""
    max_iter: int | None
    """Iterations per start; 1000 x log10(rows) by default."""
    tol: float
    """Stop at this squared shift, as a share of the variance."""
    seed: int
    """The same seed gives the same result."""
    batch_size: int
    """Rows per batch, for minibatch."""
    density_alpha: float
    """How far the density start favours dense areas."""
    window: int
    """Rows that the stream start keeps."""
    replacement: Replacement
    """Which row leaves the stream's full window."""
    rules: Sequence[str | Mapping[str, Any] | Rule]
    """Seed rows, as in 'Big: spend > 500 and region = North'."""
    centers: Sequence[str | Mapping[str, float | str]]
    """A starting centre in original units, as in 'age=30, spend=500'."""
    p: float
    """The power of the minkowski distance."""
    fuzziness: float | None
    """m for fuzzy; 1.1 to 2 by the columns."""
    linkage: Linkage | None
    """For agglomerative; ward, or average if not Euclidean."""
    threshold: float | None
    """The radius of a birch subcluster."""
    neighbors: int
    """Neighbours per row, for spectral."""
    eps: float | None
    """The radius for dbscan; from the k-distance curve."""
    min_samples: int | None
    """Rows that make a place dense."""
    min_cluster_size: int | None
    """The smallest group for hdbscan."""
