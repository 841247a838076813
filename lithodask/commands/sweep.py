"""The command: every field's trials share the cluster, and the best become a config."""

import math
import threading
import time
from collections.abc import Iterator

from lithodask.cluster.tasks import Tasks
from lithodask.commands.run import writing
from lithodask.digests import derive_seed
from lithodask.experiments.results import ExperimentResult, labelled_fields, publish
from lithodask.experiments.sweep.batches import Row
from lithodask.experiments.sweep.field import FieldSweep
from lithodask.experiments.sweep.leaderboard import (
    leaderboard,
    ranked,
    winner_config,
    winning_settings,
)
from lithodask.experiments.sweep.space import Space
from lithodask.experiments.sweep.strategies import check_size, explore
from lithodask.job import Job, Problem
from lithodask.store.sweeps import TrialTable


def _run_trials(job: Job, space: Space, table: TrialTable) -> list[tuple]:
    settings = job.config.sweep
    fields = labelled_fields(job, settings.fields, "sweep.fields")
    saved, tasks = table.load(), Tasks(job.client)
    deadline = time.monotonic() + 60 * (settings.minutes or math.inf)
    job.counts["trials_run"], planned, counting = 0, 0, threading.Lock()

    def count(finished: int, added: int) -> None:
        nonlocal planned
        with counting:
            job.counts["trials_run"] += finished
            planned += added
            if planned:
                job.progress("Trials", job.counts["trials_run"], planned)

    def drive(number: int) -> list[list[Row]]:
        source = fields[number]
        seeds = list(dict.fromkeys(settings.seeds or [source.settings.seed]))
        trials = FieldSweep(tasks, job, source, space, seeds, table, saved, deadline, count)
        explore(space.shapes, settings, trials.score, derive_seed(source.settings.seed, "sweep"))
        return list(trials.tried.values())

    # Against the clock, a field that waited for its turn might get none.
    at_once = len(fields) if settings.minutes else max(2, tasks.threads)
    tried = dict(tasks.map_in_threads(drive, range(len(fields)), at_once))
    return [(source, tried[number]) for number, source in enumerate(fields)]


def _problems(subject: str, tried: list[list[Row]], has_winner: bool) -> Iterator[Problem]:
    failed = [row for rows in tried for row in rows if row["error"]]
    if errors := [row["error"] for row in failed if row.get("retry")]:
        reason = f"{len(errors):,} trials did not finish, and the same command tries them again"
        yield Problem(subject, f"{reason}; the first with: {errors[0]}")
    if errors := [row["error"] for row in failed if not row.get("retry")]:
        reason = f"{len(errors):,} trials failed; the first with: {errors[0]}"
        yield Problem(subject, reason, left_out=not has_winner)
    if not tried:
        yield Problem(subject, "sweep.minutes ran out before its first trial; raise it")


def sweep(job: Job) -> ExperimentResult:
    config, folder = job.config, job.store.folder
    space = Space.of(config.sweep, config)
    check_size(space.shapes, config.sweep)
    table = TrialTable(folder, config.sweep.name)
    tables, notes, winners = [], [], {}
    with writing(job, "sweep"):
        with job.timing("sweep"):
            results = _run_trials(job, space, table)
        table.keep_latest([row for _, tried in results for rows in tried for row in rows])
        for source, tried in results:
            subject, best_first = f"field {source.name}", ranked(tried)
            job.problems += _problems(subject, tried, bool(best_first))
            if best_first:
                tables.append(leaderboard(source.name, best_first))
                winners[source.name], note = winning_settings(best_first, source.settings)
                notes += [f"{source.name}: {note}"] * bool(note)
                if source.settings.model_from or source.settings.model_id:
                    notes.append(f"{source.name}: the winner replaces its model_from or model_id")
        name = f"{table.prefix}/winner.yaml"
        if winners:
            folder.write(name, winner_config(config, winners).encode())
            notes.append(f"The winners, as a config for `lithodask run`: {folder.shown_path(name)}")
            publish(job, table.prefix, f"Sweep: {config.sweep.name}", tables)
        elif folder.exists(name):
            notes.append(f"No trial won; {folder.shown_path(name)} is from an earlier sweep.")
    notes.insert(
        0, f"Trials run, counting each seed and not those saved: {job.counts['trials_run']:,}"
    )
    return ExperimentResult(tables, folder.shown_path(table.prefix), notes, job.problems)
