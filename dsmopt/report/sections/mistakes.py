"""The winner's similarities beside each set's right answers, worst first."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.report.figures import scatter_plot
from dsmopt.report.section import Findings, Section, table_files
from dsmopt.scoring.known import counted_items
from dsmopt.scoring.tasks import task_of

_WORST = 10


@dataclass(frozen=True)
class Inspection:
    """The winner on the items of one set."""

    stem: str
    benchmark: Benchmark
    worst: pd.DataFrame


def mistakes(findings: Findings) -> Section | None:
    lead = findings.lead
    if findings.problem or not (lead.concluded and lead.winner):
        return None
    study, inspections = lead.study_for(findings.study), []
    engine = study.source_named(lead.source).engine
    files: dict[str, str] = {}
    sets = [study.held_out(test) for test in study.tests] or study.sets("phase2")
    for number, benchmark in enumerate(sets, 1):
        scored = counted_items(benchmark, study.engines, study.file.unknown)
        if not len(scored):
            continue
        task = task_of(scored, study.sample)
        known = task.covered(engine)
        review = task.review(task.answers(engine, [lead.winner])[0])
        order = np.lexsort([-review.badness, ~known])  # no setting could mend an item with an unknown word
        items = pd.DataFrame(review.columns).assign(known=known).iloc[order]
        worst = items[(review.is_mistake & known)[order]].head(_WORST).select_dtypes(exclude=bool)
        stem = f"similarities-{number}"
        files |= table_files(stem, items, cut=True)
        if "rating" in items:
            files[f"{stem}.svg"] = scatter_plot(items, len(worst))
        inspections.append(Inspection(stem, benchmark, worst))
    return Section("mistakes", "Mistakes", {"inspections": inspections}, files) if inspections else None
