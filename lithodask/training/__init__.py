"""From labelled wells to a field's model: samples, folds, searches and the blend."""
