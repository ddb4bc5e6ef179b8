"""What the titles in a header say about their columns."""

import re


def _whole(pattern: str) -> re.Pattern[str]:
    return re.compile(f"^({pattern})$", re.IGNORECASE)


def _within(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])({pattern})(?![^\W_])", re.IGNORECASE)


WORD = _whole(
    r"(first|second|left|right)?[ _-]?(w|words?|terms?|tokens?|lemma|concept|target|vocab|wort|mot|palabra|sz[oó])"
    r"[ _.#-]?(\d|a|b|one|two)?"
)
SECOND = _whole(r"(second|right).*|.*(2|[ _]b|two)")
FEATURE = _within(r"features?|contexts?|collocates?|documents?|doc|neighbou?r")
COUNT = _whole(r"counts?|freq|frequency|f|n|weight|value")

MEAN = _within(r"mean|average|avg|media|promedio|átlag")
RATING = _within(r"score|rating|sim|similarity|relatedness|gold|human|simlex\d*|similitud|puntuación|hasonlóság")
NOT_A_RATING = _within(r"sd|std|stdev|dev|deviation|var|variance|se|error|rank|count|n|id")

QUESTION = _within(r"question|stem|probe|target|word|pregunta|palabra|kérdés|szó")
ANSWER = _within(r"answer|correct|right|key|synonym|solution|respuesta|válasz|helyes")
CHOICE = _whole(r"(choice|option|distractor|alternative|other|wrong|foil|opción)[ _-]?\w?|[a-e]|\D+[ _]?\d")
