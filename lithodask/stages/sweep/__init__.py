"""`lithodask sweep`: many settings, each scored on the same folds."""
