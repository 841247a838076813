"""`lithodask compare`: the two papers' experiments on the user's own wells."""
