"""The rows that an SVM is fitted on, in a search, a sweep or the final fit."""

from lithodask.learn.arrays import Array
from lithodask.learn.sampling import draw_rows
from lithodask.learn.svm import SvmRows
from lithodask.search.rows import Rows, Split


def svm_rows(
    features: Array, rows: Rows, classes: int, split: Split, cap: int, seed: int
) -> SvmRows:
    training = rows.training(split)
    training = training[draw_rows(rows.samples.label[training], cap, seed, rows.svm_rare_share)]
    return SvmRows.of(features[training], rows.samples.label[training], classes)
