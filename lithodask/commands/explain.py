"""`lithodask explain`: why an interval of a well got its answer."""

from lithodask.errors import ConfigError, LithodaskError
from lithodask.job import Job, Problem
from lithodask.project.explain import Explainer, Explanation
from lithodask.project.fields import Fields
from lithodask.project.predict import plan_predictions
from lithodask.project.summary import model_warnings
from lithodask.settings import suggest


def explain(
    job: Job,
    well: str,
    top: float,
    base: float | None = None,
    field: str | None = None,
    lithology: str | None = None,
) -> Explanation:
    """It runs in this process, and writes nothing. With no `base`, it is of one sample."""
    base = top if base is None else base
    if not top <= base:
        raise ConfigError(f"the base, {base:g}, must lie below the top, {top:g}")
    if not job.store.check():
        raise LithodaskError("the store has no predictions yet: use `lithodask run`")
    fields = Fields(job.config, job.store)
    if field is not None and field not in fields.by_name:
        raise ConfigError(f"there is no field '{field}'; {suggest(field, [*fields.by_name])}")
    entries = [e for f in fields.by_name.values() if field in (None, f.name) for e in f.wells]
    found = [entry.record for entry in entries if entry.record.well == well]
    if not found:
        hint = suggest(well, [entry.record.well for entry in entries])[:200]
        raise ConfigError(f"there is no well '{well}'; {hint}")
    if len(found) > 1:
        raise ConfigError(f"name the field: {well} is in {', '.join(one.field for one in found)}")
    record, plan = found[0], plan_predictions(job, fields)
    explainer = Explainer.of(fields, fields.by_name[record.field], plan)
    (explanation,) = explainer.explain(job.store, record, [(top, base)], lithology)
    if explanation is None:
        depth = job.store.wells.read((record.field, well), ["depth"])["depth"]
        raise ConfigError(
            f"{well} has no answered sample from {top:g} to {base:g} m; its logs run from"
            f" {depth[0].as_py():g} to {depth[-1].as_py():g} m"
        )
    for due in (due for due in plan.due if due.key == (record.field, well)):
        reason = f"this is the answer that the next run will store, since {due.why}"
        job.problems.append(Problem(f"well {well}", reason, left_out=False))
    job.problems += filter(None, [model_warnings(fields, job.store).get(record.field)])
    return explanation
