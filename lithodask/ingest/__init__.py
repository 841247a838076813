"""Ingest: files become `wells/`.

`readers/` turn a file into named columns, and `runs/` turn those into a run for each well in it.
`compose` joins a well's runs, labels, tops and survey. `updates/` does all that on the cluster,
for the files and wells that changed, and holds a well back while a file gives clearly less of it.
Planning imports no heavy library, so that a run with nothing to do is quick.
"""

from lithodask.ingest.updates.ledger import FileRecord
from lithodask.ingest.updates.steps import file_records, ingest, pending

__all__ = ["FileRecord", "file_records", "ingest", "pending"]
