"""Ingest: files become `wells/`.

Workers read each changed file into pieces, one per well, which stay under `state/`. The driver
groups the pieces into a recipe for each well, and workers build the wells whose recipe changed.
A well stays as it is while one of its files gives clearly less than it did.
Planning imports no heavy library, so that a run with nothing to do is quick.
"""

from lithodask.ingest.updates.ledger import FileRecord
from lithodask.ingest.updates.steps import file_records, ingest, pending

__all__ = ["FileRecord", "file_records", "ingest", "pending"]
