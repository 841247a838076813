"""What lithodask keeps: layout, atomic writes, indexes and the lock."""
