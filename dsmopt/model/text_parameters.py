"""The parameters that say how a text's vector is made. They leave the vectors of words alone."""

from collections.abc import Mapping, Sequence

from dsmopt.model.parameter import KINDS, Parameter, Stage


def _parameter(
    name: str, title: str, sentence: str, forms: Sequence[str], listed: Sequence[str], clauses: Mapping[str, str]
) -> Parameter:
    """Return a parameter whose first setting is that of `build`."""
    return Parameter(
        *(name, title, sentence, Stage.TEXT),
        off=listed[0],
        forms=forms,
        listed=listed,
        in_thesis=False,
        kinds=KINDS,
        clauses=clauses,
    )


TEXT_PARAMETERS = (
    _parameter(
        "CommonWords",
        "common words in a text",
        "How much less a common word counts in a text: the share of the corpus at which a word counts half.",
        forms=["Equal", "δ"],
        listed=["0.001", "0.0001", "0.0003", "0.003", "0.01", "Equal"],
        clauses={
            "Equal": "lets common and rare words count alike in a text",
            "*": "halves the weight in a text of a word that makes up {0} of the corpus",
        },
    ),
    _parameter(
        "Repeats",
        "repeated words in a text",
        "Whether a word that a text has several times counts each time, by the root of their number, or once.",
        forms=["Each", "Sqrt", "Once"],
        listed=["Each", "Sqrt", "Once"],
        clauses={
            "Each": "counts a word each time that a text has it",
            "Sqrt": "counts a text's repeated words by the root of their number",
            "Once": "counts each of a text's words once",
        },
    ),
    _parameter(
        "Adaptation",
        "the task's use of words",
        "How far each word of a text moves towards the task's texts that have it. Their labels play no part.",
        forms=["0", "δ"],
        listed=["0", "1", "3", "10"],
        clauses={
            "0": "takes a text's words as the corpus uses them",
            "*": "moves each word of a text towards the task's texts that have it (with weight {0})",
        },
    ),
    _parameter(
        "Centring",
        "centred texts",
        "Whether what all of the task's texts have in common is taken from each text's vector.",
        forms=["false", "true"],
        listed=["false", "true"],
        clauses={"false": "leaves texts uncentred", "true": "subtracts the average text from each text"},
    ),
    _parameter(
        "Whitening",
        "main directions of texts",
        "Whether the few directions in which the task's texts differ most count less (above 0) or more (below 0).",
        forms=["p"],
        listed=["0", "-2", "-1", "0.25", "0.5", "1", "2"],
        clauses={
            "0": "leaves the main directions among texts as they are",
            "-*": "stresses the main directions among texts (whitening {0})",
            "*": "plays down the main directions among texts (whitening {0})",
        },
    ),
    _parameter(
        "Identity",
        "shared words of texts",
        "The share of two texts' similarity that comes from having the very same words, even unknown ones.",
        forms=["u"],
        listed=["0", "0.15", "0.3", "0.5"],
        clauses={
            "0": "gives texts no credit for the very same words",
            "*": "gives texts credit for the very same words (with a share of {0})",
        },
    ),
    _parameter(
        "Numbers",
        "shared numbers of texts",
        "How much a number or a code with digits counts among the very same words, as a multiple of another word.",
        forms=["δ"],
        listed=["1", "0.3", "2.5"],
        clauses={
            "1": "counts shared numbers like other shared words",
            "*": "counts a shared number {0} times as much as another shared word",
        },
    ),
)
