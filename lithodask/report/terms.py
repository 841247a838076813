"""What the report's terms mean. Each page explains those that it uses, beside them."""

TERMS = {
    "Held-out accuracy": "the share of labelled samples that a model got right without having been"
    " trained on them",
    "Commonest class": "the accuracy of always answering the commonest class; a model must beat it",
    "Confidence": "the probability that the model gives its own answer. In a training well it is"
    " that of the held-out answers",
    "Outliers": "samples whose logs are unlike any that the model was trained on",
    "Net-to-gross": "the share of a zone's predicted thickness that is one of the net classes",
    "Interval": "where the accuracy over many such wells lies, with 90% confidence",
    "Fold": "a share of the labels that is held out together",
    "Right group": "the answer is in the same coarse group as the label",
    "Recall": "the share of a class that was found",
    "Precision": "the share of a class's predictions that were right",
    "F1": "a mean of recall and precision, from 0 to 1",
    "Macro F1": "the mean F1 of the classes, so that a rare class counts as much as a common one",
    "Penalty": "the cost of an answer, by your table of penalties",
    "Electrofacies": "a cluster of samples with like logs, found without any labels",
    "Signature": "the bar runs from the 10th to the 90th percentile, and the mark is the median",
    "Label": "the lithology that you gave",
    "Held out": "the answer of a model that was not trained on this label; judge the model by it",
    "Predicted": "the model's answer",
    "Trained on": "the model saw this label, so Predicted and Probability flatter it here",
    "Probability": "each class's chance, stacked from 0 at the left to 1 at the right",
    "Bad hole": "the hole is washed out or rough, so the density and neutron may read mud",
    "Core": "a cored run, from its delivered depths at the left to where its labels were moved",
    "Delivered": "the labels before any core was moved or label corrected",
    "Disputed": "labels that a confident answer contradicts, from a model that had not seen them",
    "Stringer": "a line at the right of a lithology track is a bed too thin for this zoom",
    "TVDSS": "true vertical depth below sea level. Where a well climbs, it is left out",
    "Picked top": "a top that was carried across from other wells; it is dashed",
    "Alignment": "lines between the depths at which the model found two wells' logs to match",
}
