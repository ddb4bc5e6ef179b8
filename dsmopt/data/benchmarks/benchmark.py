"""What a model is judged on: pairs of words or texts, synonym questions, categories, labelled texts or analogies."""

import hashlib
import math
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from numbers import Real
from statistics import fmean
from unicodedata import normalize

from dsmopt.data.benchmarks import drawing
from dsmopt.errors import DsmoptError

RATED, QUESTIONS, YES_NO, CATEGORIES = "pairs", "questions", "yes-no", "categories"
LABELLED, TEXT_PAIRS, ANALOGIES = "labelled", "text-pairs", "analogies"
KINDS = RATED, QUESTIONS, YES_NO, CATEGORIES, LABELLED, TEXT_PAIRS, ANALOGIES
LONGEST_PHRASE = 3  # words on average; longer entries are texts

_SAMPLED_TEXTS = 5000
_UNITS = {QUESTIONS: "questions", LABELLED: "texts", ANALOGIES: "analogies"}
_WORD = re.compile(r"[^\s!-/:-@\[-`{-~\u2010-\u2027]+")  # anything between spaces and common punctuation


@dataclass(frozen=True, repr=False)
class Benchmark:
    """Items to score a model on. `load_benchmark` reads them from files and tables.

    Parameters
    ----------
    name : str
        What results call the set.
    items : sequence of sequences of str
        Pairs of words or of texts; questions, each the word, its right answer, then the other choices; texts, each
        with its label; or analogies of four words.
    ratings : sequence of float, optional
        One for each pair. For yes-or-no pairs, 1 and 0.
    kind : {"pairs", "questions", "yes-no", "categories", "labelled", "text-pairs", "analogies"}, optional
        By default rated pairs if there are ratings, and else "questions". `from_categories` makes categories.
    lower_is_similar : bool
        Whether the ratings are distances or reaction times.
    members : sequence of (str, str)
        For categories, each word with its class.
    unlabelled : sequence of str
        The texts of a table that have no label. They are no items, but count where the table is also the corpus.
    """

    name: str
    items: tuple[tuple[str, ...], ...]
    ratings: tuple[float, ...] | None = None
    _: KW_ONLY
    kind: str = ""
    lower_is_similar: bool = False
    members: tuple[tuple[str, str], ...] = ()
    unlabelled: tuple[str, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "items", _word_rows(self.name, self.items))
        object.__setattr__(self, "ratings", _numbers(self.name, self.ratings))
        object.__setattr__(self, "members", _word_rows(self.name, self.members))
        object.__setattr__(self, "kind", self.kind or self._plain_kind())
        if problem := self._problem():
            raise DsmoptError(f"{self.name}: {problem}")

    def _plain_kind(self) -> str:
        if self.ratings is None:
            return QUESTIONS
        lengths = [len(entry.split()) for item in self.items for entry in item]
        return TEXT_PAIRS if fmean(lengths or [0]) > LONGEST_PHRASE else RATED

    def _problem(self) -> str | None:
        widths = set(map(len, self.items))
        if self.ratings is not None and len(self.ratings) != len(self.items):
            return f"there are {len(self.items):,} items but {len(self.ratings):,} ratings."
        if self.kind in (RATED, YES_NO, CATEGORIES, TEXT_PAIRS) and (self.ratings is None or widths - {2}):
            return "each item must be two words or texts, with a rating."
        if self.kind == LABELLED and (self.ratings is not None or widths - {2}):
            return "each item must be a text and its label, with no rating."
        if self.kind == ANALOGIES and (self.ratings is not None or widths - {4}):
            return "each item must be four words, with no rating."
        if self.kind == QUESTIONS and (self.ratings is not None or 2 in widths):
            return (
                "pairs need ratings, and a question needs its word, the right answer and another choice. "
                "For pairs that are all related, use Benchmark.from_related."
            )
        if self.kind in (YES_NO, CATEGORIES) and set(self.ratings or ()) - {0, 1}:
            return "the ratings of yes-or-no pairs are 1 and 0."
        if self.kind == CATEGORIES and not {word for word, _ in self.members}.issuperset(self.words):
            return "each word needs a class. Use Benchmark.from_categories."
        if self.lower_is_similar and self.kind in (QUESTIONS, CATEGORIES, LABELLED, ANALOGIES):
            return f"lower_is_similar is for pairs with ratings, but these are {self.kind}."
        return None

    @classmethod
    def from_categories(
        cls, name: str, members: Iterable[Sequence[str]] | Mapping[str, Iterable[str]], *, seed: int = 0
    ) -> "Benchmark":
        """Words in classes. The items are the pairs that share a class, and a sample of those that do not.

        Parameters
        ----------
        name : str
            What results call the set.
        members : iterable of (word, class), or mapping of class to words
            A word may be in several classes.
        seed : int
            Picks the sample.

        Returns
        -------
        Benchmark
            Of the kind "categories", with the rating 1 for a pair of one class and 0 for another.

        >>> Benchmark.from_categories("tiny", {"pet": ["cat", "dog"], "sky": ["sun", "moon"]})
        <Benchmark tiny: 4 words in 2 classes, as 6 pairs>
        """
        if isinstance(members, Mapping):
            if any(isinstance(words, str) for words in members.values()):
                raise DsmoptError(f"{name}: give a list of words for each class, such as {{'pet': ['cat', 'dog']}}.")
            members = [(word, category) for category, words in members.items() for word in words]
        rows = sorted(set(_word_rows(name, members)))
        if any(len(row) != 2 for row in rows):
            raise DsmoptError(f"{name}: each row must be a word and its class.")
        listed = tuple((word, category) for word, category in rows)
        same, others = drawing.pairs_of_classes(listed, seed)
        if not same or not others:
            raise DsmoptError(f"{name}: categories need two or more classes, and two words that share one.")
        return cls(name, (*same, *others), (1.0,) * len(same) + (0.0,) * len(others), kind=CATEGORIES, members=listed)

    @classmethod
    def from_related(cls, name: str, pairs: Iterable[Sequence[str]], *, seed: int = 0) -> "Benchmark":
        """Yes-or-no pairs from the related ones alone. The others pair the same words anew, so are as frequent.

        Parameters
        ----------
        name : str
            What results call the set.
        pairs : iterable of (str, str)
            Pairs of related words, such as a glossary's synonyms.
        seed : int
            Picks the unrelated pairs.

        Returns
        -------
        Benchmark
            Of the kind "yes-no", with the rating 1 for the given pairs and 0 for the drawn ones.
        """
        related = _word_rows(name, pairs)
        if any(len(pair) != 2 for pair in related):
            raise DsmoptError(f"{name}: each item must be two words.")
        if not (others := drawing.paired_anew(related, seed)):
            raise DsmoptError(f"{name}: its {len(related):,} pairs are too few or too linked to draw unrelated ones.")
        return cls(name, (*related, *others), (1.0,) * len(related) + (0.0,) * len(others), kind=YES_NO)

    def __len__(self) -> int:
        return len(self.items)

    def __repr__(self) -> str:
        classes = f"{len(self.words):,} words in {len(self.classes)} classes, as " if self.kind == CATEGORIES else ""
        return f"<Benchmark {self.name}: {classes}{len(self):,} {self.unit}>"

    @property
    def unit(self) -> str:
        """What the items are called."""
        return _UNITS.get(self.kind, "pairs")

    @cached_property
    def texts(self) -> tuple[str, ...]:
        """Each text once, in order of appearance. A set of words has none."""
        width = {LABELLED: 1, TEXT_PAIRS: 2}.get(self.kind, 0)
        return tuple(dict.fromkeys(text for item in self.items for text in item[:width]))

    @cached_property
    def phrase_pairs(self) -> tuple[int, ...]:
        """The positions of the pairs of words in which one has several parts, such as `ice cream`."""
        pairs = self.items if self.kind in (RATED, YES_NO, CATEGORIES) else ()
        phrases = {word for word in (self.words if pairs else ()) if re.search(r"\w[\s_-]\w", word)}
        return tuple(at for at, pair in enumerate(pairs if phrases else ()) if not phrases.isdisjoint(pair))

    @property
    def holds_texts(self) -> bool:
        return self.kind in (LABELLED, TEXT_PAIRS)

    @cached_property
    def words(self) -> tuple[str, ...]:
        """Each word once, in order of appearance. For texts this is a rough list, good for estimates."""
        if self.holds_texts:
            return tuple(dict.fromkeys(_WORD.findall(" ".join(self.texts))))
        return tuple(dict.fromkeys(word for item in self.items for word in item))

    @cached_property
    def classes(self) -> dict[str, list[str]]:
        """For categories, the words of each class that some item has."""
        used, classes = set(self.words), dict[str, list[str]]()
        for word, category in self.members:
            if word in used:
                classes.setdefault(category, []).append(word)
        return classes

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the content, whatever the name or the file's layout. Stored runs depend on its form."""
        content: tuple[object, ...] = (self.items, self.ratings)
        if self.lower_is_similar or self.kind not in (RATED, QUESTIONS):
            content += (self.kind, self.lower_is_similar, self.members)
        return hashlib.sha256(repr(content).encode()).hexdigest()[:16]

    def subset(self, positions: Iterable[int], name: str | None = None) -> "Benchmark":
        """The items at `positions`, in that order."""
        kept = list(positions)
        ratings = None if self.ratings is None else tuple(self.ratings[position] for position in kept)
        items = tuple(self.items[position] for position in kept)
        return replace(self, name=name or self.name, items=items, ratings=ratings)


def sample_of(benchmarks: Iterable[Benchmark]) -> tuple[str, ...]:
    """Return the sets' distinct texts, or as many of them as a fit of text vectors needs, whatever their order."""
    texts = {text for benchmark in benchmarks for text in benchmark.texts}
    return tuple(sorted(texts, key=lambda text: (zlib.crc32(text.encode(errors="replace")), text))[:_SAMPLED_TEXTS])


def text_key(text: str) -> str:
    """Return what duplicates have in common: their words, whatever the case, punctuation and order.

    >>> text_key("Where is my  card?") == text_key("my CARD, where is")
    True
    """
    return " ".join(sorted(_WORD.findall(normalize("NFKC", text).casefold())))


def _word_rows(name: str, rows: Iterable[Sequence[str]]) -> tuple[tuple[str, ...], ...]:
    if hasattr(rows, "to_numpy"):  # iterating over a data frame would give its titles
        rows = rows.to_numpy().tolist()
    checked = []
    for row in rows if isinstance(rows, Iterable) else [rows]:
        words = () if isinstance(row, str) or not isinstance(row, Iterable) else tuple(row)
        if len(words) < 2 or not all(isinstance(word, str) for word in words):
            raise DsmoptError(f"{name}: an item is two or more words, such as ('cat', 'dog'), not {row!r}.")
        checked.append(words)
    return tuple(checked)


def _numbers(name: str, ratings: Iterable[float] | None) -> tuple[float, ...] | None:
    if ratings is None:
        return None
    if not isinstance(ratings, Iterable):
        raise DsmoptError(f"{name}: give a rating for each pair, not {ratings!r}.")
    if not isinstance(ratings, tuple):
        ratings = tuple(ratings.tolist() if hasattr(ratings, "tolist") else ratings)
    for position, rating in enumerate(ratings, 1):
        if not isinstance(rating, float | Real) or not math.isfinite(rating):
            raise DsmoptError(f"{name}: rating {position} is {rating!r}, not a finite number.")
    return ratings


def distinct_names(names: Iterable[str], joint: str = " #") -> list[str]:
    """A name that has come before gets its position after it."""
    found: list[str] = []
    for number, name in enumerate(names, 1):
        found.append(f"{name}{joint}{number}" if name in found else name)
    return found
