"""The rows that an SVM is fitted on, in a search, a sweep or the final fit."""

from lithodask.learn.arrays import Array
from lithodask.learn.svm import SvmRows
from lithodask.search.rows import Rows, Split


def svm_rows(
    features: Array, rows: Rows, classes: int, split: Split, cap: int, seed: int
) -> SvmRows:
    training = rows.capped(split, cap, seed)
    return SvmRows.of(features[training], rows.samples.label[training], classes)
