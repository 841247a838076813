"""Growing one extremely randomised tree, as scikit-learn's `ExtraTreeClassifier` does.

A node's rows stay in order of class, so a candidate split is scored by counting along a few runs.
That makes it several times quicker than scikit-learn's builder, which reorders them for each one.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit, uint64

from lithodask.arrays import Array
from lithodask.kernels.traversal import LEAF

_UNLIMITED = 2**31 - 1


class Limits(NamedTuple):
    features: int
    """Tried at each split."""
    depth: int
    split: int
    """Fewest rows in a node that is split."""
    leaf: int
    is_entropy: bool

    @classmethod
    def of(cls, parameters: dict[str, Any], width: int) -> "Limits":
        """From scikit-learn's parameters, for rows of `width` features."""
        asked = parameters["max_features"]
        if isinstance(asked, str):
            asked = int({"sqrt": math.sqrt, "log2": math.log2}[asked](width))
        leaf = parameters.get("min_samples_leaf", 1)
        return cls(
            max(1, int(asked * width) if isinstance(asked, float) else asked),
            parameters.get("max_depth") or _UNLIMITED,
            max(parameters.get("min_samples_split", 2), 2 * leaf),
            leaf,
            parameters.get("criterion") == "entropy",
        )


class Tree(NamedTuple):
    """Each array has an entry for each node, in the order of a `Forest`."""

    splits: Array
    thresholds: Array
    depths: Array
    sizes: Array
    """Rows in the node."""
    counts: Array
    """Of those rows, by class."""


def grow_tree(features: Array, drawn: Array, counts: Array, limits: Limits, seed: int) -> Tree:
    """A tree on the `drawn` rows of float32 features: `counts` of each class, class after class."""
    rows, width, classes = len(drawn), features.shape[1], len(counts)
    nodes = 2 * rows + 1
    depths, sizes, starts = np.zeros((3, nodes), np.int32)
    splits, thresholds = np.full(nodes, LEAF, np.int16), np.empty(nodes, np.float32)
    tree = Tree(splits, thresholds, depths, sizes, np.empty((nodes, classes), np.int32))
    tree.sizes[0], tree.counts[0] = rows, counts
    scratch = np.empty((width + 1, rows), np.float32), np.empty((2, rows), np.uint32)
    pool, tried = np.arange(width), np.empty((2, classes), np.int32)
    count = _grow(features, drawn, limits, seed, tree, starts, *scratch, pool, tried)
    return Tree(*(part[:count].copy() for part in tree))


@njit(nogil=True)
def _goes_right(value: float, threshold: np.float32, is_missing_right: bool) -> Any:
    return (value > threshold) | (is_missing_right & (value != value))


@njit(cache=True, nogil=True, error_model="numpy")
def _grow(
    features: Array,
    drawn: Array,
    limits: Limits,
    seed: int,
    tree: Tree,
    starts: Array,
    columns: Array,
    orders: Array,
    pool: Array,
    tried: Array,
) -> int:
    """Fill in `tree` and return its number of nodes. The later arrays are room to work in."""
    np.random.seed(seed)  # numba keeps this state apart from NumPy's, and for each thread
    width, classes, counts = len(pool), tried.shape[1], tree.counts
    values, rows, spare, present, right = columns[width], orders[0], orders[1], tried[0], tried[1]
    for row in range(len(drawn)):
        rows[row], source = row, uint64(drawn[row])
        for feature in range(width):
            columns[feature, row] = features[source, feature]
    node, count = -1, 1
    while (node := node + 1) < count:
        size, start, kinds = tree.sizes[node], uint64(starts[node]), 0
        for label in range(classes):
            present[kinds] = label
            kinds += counts[node, label] > 0
            counts[count, label] = counts[count + 1, label] = 0
        if kinds < 2 or size < limits.split or tree.depths[node] >= limits.depth:
            continue

        # Try a random threshold on each of some random features.
        best, best_size, best_split, best_threshold = -np.inf, 0, LEAF, np.float32(0)
        has_varied = False
        for number in range(width):
            if number >= limits.features and has_varied:
                break
            # One draw has bits enough for the feature, the missing values' side and the threshold.
            draw = np.random.random() * (width - number)
            chosen = number + int(draw)
            pool[number], pool[chosen] = pool[chosen], pool[number]
            draw = 2 * (draw - int(draw))
            line, is_missing_right = uint64(pool[number]), draw >= 1
            low, high = np.float32(np.inf), np.float32(-np.inf)
            for at in range(uint64(size)):
                values[at] = value = columns[line, rows[start + at]]
                low, high = value if value < low else low, value if value > high else high
            threshold = np.float32(low + (draw - int(draw)) * (high - low))
            threshold = threshold if threshold < high else low

            # A feature with one value can only part the missing rows from the rest.
            is_futile = low == high and not is_missing_right
            is_missing_right |= is_futile

            end, right_size = uint64(0), 0  # count each class's rows that go right
            for kind in range(kinds):
                begin, end, passed = end, end + uint64(counts[node, present[kind]]), np.int32(0)
                for at in range(begin, end):
                    passed = np.int32(passed + _goes_right(values[at], threshold, is_missing_right))
                right[kind] = passed
                right_size += int(passed)
            left_size = size - right_size
            has_varied |= left_size > 0 and right_size > 0
            if is_futile or left_size < limits.leaf or right_size < limits.leaf:
                continue

            left_sum = right_sum = 0.0  # these rise as the children's impurity falls
            for kind in range(kinds):
                a, b = counts[node, present[kind]] - right[kind], right[kind]
                if limits.is_entropy:
                    left_sum += a * math.log(a / left_size) if a else 0.0
                    right_sum += b * math.log(b / right_size) if b else 0.0
                else:
                    left_sum, right_sum = left_sum + a * a, right_sum + b * b
            purity = left_sum + right_sum
            purity = purity if limits.is_entropy else left_sum / left_size + right_sum / right_size
            if purity > best:
                best, best_size, best_threshold = purity, right_size, threshold
                best_split = 2 * pool[number] + is_missing_right
                for kind in range(kinds):
                    label = present[kind]
                    counts[count, label] = counts[node, label] - right[kind]
                    counts[count + 1, label] = right[kind]
        if best_split == LEAF:
            continue

        # Divide the rows by the best split, keeping their order, and add the two children.
        line, is_missing_right = uint64(best_split >> 1), best_split & 1 == 1
        kept, moved, has_missing = start, uint64(0), False
        for at in range(uint64(size)):
            rows[kept] = spare[moved] = own = rows[start + at]
            value = columns[line, own]
            is_right = _goes_right(value, best_threshold, is_missing_right)
            kept, moved = kept + uint64(not is_right), moved + uint64(is_right)
            has_missing |= value != value
        for at in range(moved):
            rows[kept + at] = spare[at]
        if not has_missing:  # one that turns up later follows the larger child
            best_split = (best_split & ~1) + (2 * best_size >= size)
        tree.splits[node], tree.thresholds[node] = best_split, best_threshold
        tree.sizes[count], tree.sizes[count + 1] = size - best_size, best_size
        tree.depths[count] = tree.depths[count + 1] = tree.depths[node] + 1
        starts[count], starts[count + 1] = start, kept
        count += 2
    return count
