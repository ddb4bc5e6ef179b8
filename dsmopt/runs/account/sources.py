"""How the best models of several sources compare."""

from dsmopt.model.words.description import joined
from dsmopt.runs.account.duels import Duel, duels, outcome
from dsmopt.runs.account.wording import p_equals
from dsmopt.runs.result import HeldOutTest, SourceComparison
from dsmopt.scoring.names import LETTERS

_SUBJECTS = {"counts": "Your own model ({})", "mixture": "The mixture of the sources"}


def source_duels(comparison: SourceComparison, test: HeldOutTest) -> list[Duel]:
    """Return the duels of the first source's best model with each other's."""
    return [duel for other in comparison.sources[1:] for duel in duels([test], other.name, by_order_alone=True)]


def source_title(comparison: SourceComparison, name: str) -> str:
    is_mixture = any(each.name == name and each.kind == "mixture" for each in comparison.sources)
    return "the mixture" if is_mixture else name


def finding(comparison: SourceComparison) -> str:
    """Say whether the first source, which is a mixture or the user's own where there is one, beats each other."""
    first, *others = comparison.sources
    subject = _SUBJECTS.get(first.kind, "The winner ({})").format(first.name)
    by_outcome: dict[str, list[str]] = {}
    for other in others:
        if met := duels(comparison.tests, other.name, by_order_alone=True):
            by_outcome.setdefault(outcome(met), []).append(other.name + (" alone" if first.kind == "mixture" else ""))
    if not by_outcome:
        lack = "they all know none of the test items" if comparison.tests else "the study has no test set"
        return f"{subject} was not tested against the other sources, as {lack}."
    return f"{subject} {joined([text.format(joined(names)) for text, names in by_outcome.items()])}."


def evidence(comparison: SourceComparison) -> list[str]:
    """Give the scores behind the finding, and say which source has the winner."""
    sentences = []
    for test in comparison.tests:
        if met := source_duels(comparison, test):
            first = met[0].first
            others = joined([f"{duel.rival.score:z.3f} for {duel.name} ({p_equals(duel.rival)})" for duel in met])
            sentences.append(
                f"On the {first.scored:,} {test.unit} of {test.name} that all sources know, "
                f"{source_title(comparison, first.model)} scores {LETTERS[first.metric]} = {first.score:z.3f}, "
                f"against {others}."
            )
    winner = source_title(comparison, comparison.winner)
    return [*sentences, f"The winner comes from {winner}, which did best on the development sets."]
