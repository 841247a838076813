"""Named columns become a well: curves, units, depth, identity, labels and splicing."""
