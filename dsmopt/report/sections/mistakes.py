"""The winner's similarities beside each set's right answers, worst first."""

import pandas as pd

from dsmopt.report.figures import scatter_plot
from dsmopt.report.section import Findings, Section, table_files

_WORST = 10


def mistakes(findings: Findings) -> Section | None:
    files: dict[str, str] = {}
    inspections = []
    for number, review in enumerate(findings.result.reviews if findings.result else [], 1):
        stem, items = f"similarities-{number}", pd.DataFrame(review.columns)
        worst = items.head(min(review.mistakes, _WORST)).select_dtypes(exclude=bool)
        files |= table_files(stem, items, cut=True)
        if "rating" in items and len(items) == review.items:
            files[f"{stem}.svg"] = scatter_plot(items, len(worst))
        inspections.append({"stem": stem, "review": review, "worst": worst})
    return Section("mistakes", "Mistakes", {"inspections": inspections}, files) if inspections else None
