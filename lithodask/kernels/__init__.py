"""The few compiled loops: arrays in, arrays out."""
