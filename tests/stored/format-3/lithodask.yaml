# The store beside this file holds synthetic wells and their model.
cluster:
  workers: 1
inputs:
- label: LITH
  path: labelled
- path: new
lithology:
  groups:
    Sandstone:
    - Fine sandstone
    - Coarse sandstone
outliers:
  contamination:
  - 0
  - 0.05
  max_reference: 400
  neighbors:
  - 5
search:
  boosted_trees:
    rounds: 5
  extra_trees:
    max_depth:
    - 4
    - 7
    max_features:
    - 0.3
    max_samples:
    - 200
    min_samples_split:
    - 2
    n_estimators:
    - 40
  svm:
    generations: 2
    max_samples: 60
    population: 4
store: out
validation:
  folds: 3
