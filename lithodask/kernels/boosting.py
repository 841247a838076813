"""Gradient boosting, in which LightGBM grows each class's trees on the rows that bear on it.

Most rows are plainly not of a given class, and their gradients are near zero. LightGBM's own
multiclass objective reads them all for every tree, which takes over twice as long.
"""

import itertools
from typing import Any

import lightgbm
import numpy as np

from lithodask.arrays import Array
from lithodask.kernels.forest import Forest, laid_out, rounded_down
from lithodask.kernels.traversal import LEAF

_STAGES = 5
_SAMPLES_PER_TREE = 20_000  # that a draw stands for
_FULL_ERROR = 0.4  # a row whose probability is off by less is that much less likely to be drawn
_FEATURES_PER_TREE = 8  # or a quarter of them, if that is more
# Samples of one well are much alike, so the trees are held back far more than is usual.
PARAMETERS = {
    "objective": "binary",
    "num_leaves": 24,
    "extra_trees": True,
    "lambda_l2": 50,
    "max_delta_step": 2,
    "min_data_in_leaf": 5,
    "max_bin": 63,
    "bin_construct_sample_cnt": 5000,
    "feature_pre_filter": False,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}


def boost(
    features: Array, labels: Array, prior: Array, rounds: int, rate: float, depth: int, seed: int
) -> list[Forest]:
    """A forest for each class, whose total is added to the class's score in `prior`.

    In each stage, each class in turn gets its share of the trees, while the others' scores stay.
    """
    share_of_features = np.clip(_FEATURES_PER_TREE / features.shape[1], 0.25, 1)
    own = {"learning_rate": rate, "max_depth": depth, "feature_fraction": share_of_features}
    data = lightgbm.Dataset(features, labels, params=PARAMETERS | {"seed": seed % 2**31})
    blocks, rng = [*laid_out(features)], np.random.default_rng(seed)
    odds = np.exp(prior, dtype=float)[:, None].repeat(len(labels), axis=1)
    parts: list[list[Forest]] = [[] for _ in prior]
    for start, end in itertools.pairwise(np.unique(np.arange(_STAGES + 1) * rounds // _STAGES)):
        odds /= odds.sum(axis=0)
        total = np.ones(len(labels))
        for number, own_odds in enumerate(odds):
            drawn = _drawn(data, labels == number, (own_odds / total).clip(1e-6, 1 - 1e-6), rng)
            booster = lightgbm.Booster(PARAMETERS | own | {"seed": rng.integers(2**31)}, drawn)
            for _ in range(start, end):
                booster.update()
            parts[number].append(forest := forest_of(booster))
            gains = np.concatenate([forest.total_of(readings)[:, 0] for _, readings in blocks])
            change = own_odds * np.expm1(gains.clip(-20, 20))
            own_odds += change
            total += change
    return [*map(Forest.join, parts)]


def _drawn(
    data: lightgbm.Dataset, is_of_class: Array, probability: Array, rng: np.random.Generator
) -> lightgbm.Dataset:
    """Some of the rows, weighed so that their gradients add up as those of an even draw would."""
    chance = np.minimum(1, np.abs(is_of_class - probability) / _FULL_ERROR)
    is_drawn = rng.random(len(chance)) < chance * min(1, _SAMPLES_PER_TREE / len(chance))
    is_drawn[chance.argmax()] = True  # LightGBM takes no empty set
    rows = np.flatnonzero(is_drawn)
    drawn = data.subset(rows.tolist()).construct()
    drawn.set_label(is_of_class[rows]).set_weight(1 / chance[rows])
    return drawn.set_init_score(np.log(probability[rows] / (1 - probability[rows])))


def forest_of(booster: lightgbm.Booster) -> Forest:
    """The same trees as arrays."""
    sizes, splits, thresholds, values = [], [], [], []
    trees: list[dict[str, Any]] = booster.dump_model()["tree_info"]
    for nodes in ([tree["tree_structure"]] for tree in trees):
        for node in nodes:  # it grows as it is read, which gives breadth-first order
            if "leaf_value" in node:
                splits.append(LEAF)
                values.append([node["leaf_value"]])
                continue
            # A feature that was never missing in training is taken as zero where it is.
            goes_left = (
                node["default_left"] if node["missing_type"] == "NaN" else node["threshold"] >= 0
            )
            splits.append(2 * node["split_feature"] + (not goes_left))
            thresholds.append(float(node["threshold"]))
            nodes += [node["left_child"], node["right_child"]]
        sizes.append(len(nodes))
    limits = rounded_down(np.array(thresholds))
    return Forest(np.array(sizes, "u4"), np.array(splits, "i2"), limits, np.array(values, "f4"))
