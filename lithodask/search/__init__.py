"""Folds, scores, and the searches that run on a cluster."""
