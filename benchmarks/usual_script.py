"""The script that a competent user would write for the whole job, with no lithodask in it.

It has lithodask's default grid, genetic budget, row caps and folds, and uses both cores.
Usage: python usual_script.py OUT LABEL FILE...   (LAS files, or the Ordos workbook)
"""

import json
import random
import sys
from pathlib import Path

import lasio
import numpy as np
import pandas as pd
from deap import algorithms, base, creator, tools
from joblib import Parallel, delayed
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.neighbors import LocalOutlierFactor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler
from sklearn.svm import SVC

CORES = 2
CURVES = ["GR", "RHOB", "NPHI", "DT", "RDEEP", "RMED", "CALI"]
ALIASES = {"DTC": "DT", "AC": "DT", "RDEP": "RDEEP", "LLD": "RDEEP", "LLS": "RMED"}
ALIASES |= {"DEN": "RHOB", "CNL": "NPHI", "CAL": "CALI"}
GRID = {
    "n_estimators": [100, 200],
    "max_features": [0.15, 0.3],
    "max_depth": [15, 20, 30],
    "min_samples_split": [2, 6, 20],
}

creator.create("Fitness", base.Fitness, weights=(1.0,))
creator.create("Individual", list, fitness=creator.Fitness)


def read_las(path, label):
    # lasio's own frame turns every column into text if the labels are words.
    logs = pd.DataFrame({curve.mnemonic: curve.data for curve in lasio.read(path).curves})
    logs = logs.rename(columns={**ALIASES, label: "label"})
    return logs.reindex(columns=["DEPT", *CURVES, "label"]).assign(WELL=Path(path).stem)


def read_fields(paths, label):
    if not paths[0].endswith(".xlsx"):
        return {"all": pd.concat(Parallel(CORES)(delayed(read_las)(p, label) for p in paths))}
    return {
        name: sheet.rename(columns=lambda c: c.strip().upper()).rename(
            columns={**ALIASES, label.upper(): "label"}
        )
        for name, sheet in pd.read_excel(paths[0], sheet_name=None, engine="calamine").items()
    }


def some(rows, most):
    return rows if len(rows) <= most else np.random.default_rng(0).choice(rows, most, False)


def svm_of(bits):
    sigma, penalty = (int("".join(map(str, half)), 2) / 63 for half in (bits[:6], bits[6:]))
    sigma, penalty = 0.03 * (32 / 0.03) ** sigma, 0.1 * 10_000**penalty
    svm = SVC(C=penalty, gamma=1 / (2 * sigma**2))
    return make_pipeline(SimpleImputer(strategy="median"), MinMaxScaler(), svm)


def evolve_svm(features, labels, folds, seed):
    def accuracy(bits):
        return (cross_val_score(svm_of(bits), features, labels, cv=folds, n_jobs=CORES).mean(),)

    random.seed(seed)
    toolbox, best = base.Toolbox(), tools.HallOfFame(1)
    toolbox.register("evaluate", accuracy)
    toolbox.register("mate", tools.cxTwoPoint)
    toolbox.register("mutate", tools.mutFlipBit, indpb=1 / 12)
    toolbox.register("select", tools.selTournament, tournsize=3)
    population = [creator.Individual(random.choices((0, 1), k=12)) for _ in range(20)]
    algorithms.eaSimple(population, toolbox, 0.5, 0.2, 9, halloffame=best, verbose=False)
    return svm_of(best[0])


def forest(rows, most=5000, **parameters):
    capped = {"bootstrap": True, "max_samples": most} if rows > most else {}
    return ExtraTreesClassifier(**capped, **parameters, random_state=0)


def outlier_scores(readings):
    logs = readings.copy()
    logs[:, 4:6] = np.log10(np.maximum(logs[:, 4:6], 1e-3))
    scaled = make_pipeline(SimpleImputer(strategy="median"), RobustScaler()).fit_transform(logs)
    reference = np.unique(scaled[some(np.arange(len(scaled)), 50_000)], axis=0)
    return {
        k: -LocalOutlierFactor(k, novelty=True, n_jobs=CORES).fit(reference).score_samples(scaled)
        for k in (3, 10, 20)
    }


def fit_and_predict(model, features, labels, training, test):
    return model.fit(features[training], labels[training]).predict(features[test])


def run_field(logs):
    features, lof = logs[CURVES].to_numpy(np.float32), outlier_scores(logs[CURVES].to_numpy(float))
    labels, classes = pd.factorize(logs["label"])
    labelled = np.flatnonzero(labels >= 0)
    wells = pd.factorize(logs["WELL"])[0][labelled]
    folds = [(labelled[a], labelled[b]) for a, b in GroupKFold(5).split(labelled, groups=wells)]
    searched = some(labelled, 40_000)

    def without(removed):
        return [
            (np.intersect1d(a, searched[~removed[searched]]), np.intersect1d(b, searched))
            for a, b in folds
        ]

    def probed(removed):
        probe = forest(len(labelled), 3000, n_estimators=20, max_features=0.25, min_samples_split=5)
        return cross_val_score(probe, features, labels, cv=without(removed), n_jobs=CORES).mean()

    removals = [s > np.quantile(s[labelled], 1 - c) for s in lof.values() for c in (0.02, 0.05)]
    removed = max([np.zeros(len(labels), bool), *removals], key=probed)
    search = GridSearchCV(
        forest(len(labelled)), GRID, cv=without(removed), n_jobs=CORES, refit=False
    )
    trees = forest(len(labelled), **search.fit(features, labels).best_params_)
    small = [(some(a, 2000), some(b, 2000)) for a, b in without(removed)]
    models = {
        "extra_trees": (trees, 200_000),
        "svm": (evolve_svm(features, labels, small, 0), 2000),
    }

    accuracy = {}
    for name, (model, most) in models.items():
        splits = [(some(a[~removed[a]], most), b) for a, b in folds]
        every = np.array_split(np.arange(len(labels)), CORES)
        splits += [(some(labelled[~removed[labelled]], most), part) for part in every]
        answers = Parallel(CORES)(
            delayed(fit_and_predict)(model, features, labels, *s) for s in splits
        )
        right = sum(
            (answer == labels[b]).sum() for answer, (_, b) in zip(answers, folds, strict=False)
        )
        accuracy[name] = right / len(labelled)
        logs[name] = classes[np.concatenate(answers[len(folds) :])]
    logs["lof"] = lof[20]
    return logs, accuracy


if __name__ == "__main__":
    out, label, *paths = sys.argv[1:]
    scores = {}
    for field, logs in read_fields(paths, label).items():
        predicted, scores[field] = run_field(logs)
        predicted.to_parquet(Path(out) / f"{field}.parquet")
    print(json.dumps(scores))
