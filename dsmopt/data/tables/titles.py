"""What the titles in a header say about their columns."""

import re


def _whole(pattern: str) -> re.Pattern[str]:
    return re.compile(f"^({pattern})$", re.IGNORECASE)


def _within(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])({pattern})(?![^\W_])", re.IGNORECASE)


_WORDS = "w|words?|terms?|tokens?|lemmas?|concepts?|vocab|wort|mot|palabra|parola|palavra|sz[oó]|слово"
_NUMBERED = r"[ _.#-]?(\d|a|b|one|two)?"
WORD = _whole(rf"#?(first|second|left|right)?[ _-]?({_WORDS}|target){_NUMBERED}")
# Either side of a pair, as experiments and glossaries name it.
PAIR_MEMBER = _whole(
    rf"#?(first|second|left|right)?[ _-]?({_WORDS}|items?|var|stim(ulus)?|nouns?|verbs?){_NUMBERED}"
    r"|(prime|target|cue|response|probe|source|associate|synonym|variant|head|first|second|left|right)[ _.-]?(word)?"
)
SECOND = _whole(r"(second|right).*|.*(2|[ _]b|two)")
FEATURE = _within(r"features?|contexts?|collocates?|documents?|doc|neighbou?r")
COUNT = _whole(r"counts?|freq|frequency|f|n|weight|value|co-?occ\w*")
FREQUENCY = _within(r"freq\w*|counts?|rank|fpm|zipf|occurrences|häufigkeit|gyakoriság|frecuencia")
TAG = _whole(r"[ux]?pos|tag|part.of.speech")
TEXT = _whole(
    r"(.*[ ._-])?(text[eos]?|full_?text|contents?|body|sentences?|article|document|paragraphs?|tokens|review|tweet"
    r"|utterance|transcript|message|comment|szöveg)"
)
NOTE = _whole(r"notes?|remarks?|comments?")
TOTAL = _whole(r"(grand )?totals?|sum|all|summe|gesamt(ergebnis)?|összesen")

MEAN = _within(r"mean|average|avg|media|promedio|átlag|mittelwert|moyenne")
RATING = _within(r"score|rating|sim|similarity|relatedness|gold|human|simlex\d*|similitud|puntuación|hasonlóság")
NOT_A_RATING = _within(
    r"sd|std|stdev|dev|deviation|var|variance|se|error|rank|count|freq|frequency|n|id|index|row"
    r"|(rater|annotator|judge|participant|subject|worker|trial)$"
)

QUESTION = _within(r"question|stem|probe|target|word|pregunta|palabra|kérdés|szó")
ANSWER = _within(r"answer|correct|right|key|synonym|solution|respuesta|válasz|helyes")
CHOICE = _whole(r"(choice|option|distractor|alternative|other|wrong|foil|opción)[ _-]?\w?|[a-e]|\D+[ _]?\d")

CATEGORY = _whole(
    r"(semantic|word)?[ _.-]?(category|categories|class|group|cluster|field|domain|topic|type|label"
    r"|kategorie|klasse|catégorie|classe|categor[ií]a|clase|kategória|osztály|категория)[ _.-]?(\d|name|id)?"
)
# Names that people give their categories. Under these, a table of equally long columns is not one of questions.
CATEGORY_NAME = _within(
    r"(animal|mammal|bird|fish|insect|pet|plant|tree|flower|fruit|vegetable|food|drink|tool|weapon|vehicle|transport"
    r"|furniture|clothing|clothe|building|instrument|colou?r|emotion|feeling|profession|job|sport|metal|weather|body"
    r"|country|countrie|city|citie|month|disease|drug|symptom)s?|(category|class|group)[ _]?\w"
)
