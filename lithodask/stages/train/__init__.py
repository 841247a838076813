"""`lithodask train`: a model for each field whose labels or settings call for a new one."""
