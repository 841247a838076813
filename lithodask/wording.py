"""Small helpers for messages."""


def counted(number: int, noun: str) -> str:
    """As in `1 well` and `1,200 wells`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: list[str], most: int = 8) -> str:
    """Names for a message."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
