"""Small helpers for messages."""


def counted(number: int, noun: str) -> str:
    """As in `1 well` and `1,200 wells`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
