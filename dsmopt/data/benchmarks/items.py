"""Which kind of benchmark a sheet holds, and its items. Every row of data becomes an item or an error."""

from dsmopt.data.benchmarks import analogies, categories, questions, rated_pairs
from dsmopt.data.benchmarks import texts as text_tables
from dsmopt.data.benchmarks.benchmark import ANALOGIES, CATEGORIES, KINDS, QUESTIONS, RATED, YES_NO, Benchmark
from dsmopt.data.benchmarks.repeats import with_repeats_merged
from dsmopt.data.tables import titles
from dsmopt.data.tables.headers import with_header
from dsmopt.data.tables.sheet import Columns, Sheet
from dsmopt.data.tables.word_pairs import text_columns, word_columns
from dsmopt.errors import DsmoptError

_LONGEST_ENTRY = 4  # words on average; longer ones are sentences


def read_benchmark(
    sheet: Sheet, name: str, columns: Columns = (), *, kind: str | None = None, seed: int = 0
) -> Benchmark:
    if kind not in (None, *KINDS):
        raise DsmoptError(f"A benchmark's kind is one of {', '.join(KINDS)}; got {kind!r}.")
    if kind == ANALOGIES or (not (kind or columns) and analogies.holds_analogies(sheet)):
        return analogies.read_analogies(sheet, name, columns)
    sheet = with_header(text_tables.with_titles(sheet), columns)
    chosen = list(map(sheet.position, columns))
    if len(chosen) == 1 or len(set(chosen)) < len(chosen):
        raise sheet.fail("`columns` needs different columns, such as two of words and then one of ratings.")
    if (of_texts := text_tables.read_texts(sheet, name, chosen, kind)) is not None:
        return of_texts
    return _read_words(sheet, name, chosen, kind, seed)


def _read_words(sheet: Sheet, name: str, chosen: list[int], kind: str | None, seed: int) -> Benchmark:
    texts = text_columns(sheet)
    numeric = rated_pairs.number_columns(sheet, texts)
    kind = kind or (_kind_of_columns(sheet, chosen) if chosen else _kind(sheet, texts, numeric))
    if kind == CATEGORIES:
        return Benchmark.from_categories(name, _members(sheet, chosen, texts), seed=seed)
    if kind == YES_NO:
        return _yes_or_no(sheet, name, chosen, texts, seed)
    if len(chosen) == 2 or (kind == RATED and len(chosen) > 3):
        raise sheet.fail("`columns` needs two words and the rating, or a question's word, answer and other choices.")
    if kind == QUESTIONS:
        return Benchmark(name, questions.read_questions(sheet, chosen or questions.find_columns(sheet, texts, numeric)))
    chosen = chosen or rated_pairs.find_columns(sheet, texts, numeric)
    return Benchmark(name, rated_pairs.read_pairs(sheet, chosen), rated_pairs.read_ratings(sheet, chosen[2]))


def _kind_of_columns(sheet: Sheet, chosen: list[int]) -> str:
    if len(chosen) > 3:
        return QUESTIONS
    if len(chosen) == 3:
        return YES_NO if rated_pairs.holds_verdicts(sheet, chosen[2]) else RATED
    return _kind_of_two_columns(sheet, chosen)


def _kind(sheet: Sheet, texts: list[int], numeric: list[int]) -> str:
    """Rated pairs if nothing else fits, since their reader says best what is missing."""
    verdicts = [column for column in texts + numeric if rated_pairs.holds_verdicts(sheet, column)]
    has_ratings = any(column not in verdicts for column in numeric)
    if verdicts and not has_ratings and len(set(texts) - set(verdicts)) >= 2:
        return YES_NO
    if not sheet.titled(titles.RATING, numeric) and categories.titled_columns(sheet, texts):
        ignored = sheet.titled(titles.NOT_A_RATING, numeric) + sheet.titled(titles.CATEGORY, numeric)
        if doubtful := [column for column in numeric if column not in ignored]:
            raise sheet.fail(
                f"these could be categories, or pairs rated in column {sheet.describe(doubtful)}. With the option "
                "`columns`, name the word and its category, or two words and their rating."
            )
        return CATEGORIES
    if not numeric and _has_sentences(sheet):
        return RATED
    if not numeric and len(texts) > 2:
        categories.refuse_a_row_for_each(sheet)
    if not numeric and categories.holds_columns(sheet, texts):
        return CATEGORIES
    if questions.holds_questions(sheet, texts, numeric):
        questions.check_for_doubt(sheet, texts)
        return QUESTIONS
    # Two columns beside a titled empty one are pairs whose ratings are missing, and not all related.
    has_empty_column = any(sheet.title(column) and not sheet.sampled(column) for column in range(sheet.width))
    if len(texts) == 2 and not (numeric or has_empty_column or sheet.titled(titles.RATING, texts)):
        return _kind_of_two_columns(sheet, texts)
    return RATED


def _kind_of_two_columns(sheet: Sheet, columns: list[int]) -> str:
    if sheet.titled(titles.CATEGORY, columns):
        return CATEGORIES
    if len(sheet.titled(titles.PAIR_MEMBER, columns)) == 2:
        return YES_NO
    if categories.by_repeats(sheet, columns):
        return CATEGORIES
    if any(map(sheet.is_numeric, columns)):
        return RATED
    if any(2 * len(set(sheet.column(column))) <= len(sheet.body) for column in columns):
        raise sheet.fail(
            "these could be words with their categories, or related pairs. "
            "Write the header `word,category` or `word1,word2` above them, or set the option `kind`."
        )
    return YES_NO


def _has_sentences(sheet: Sheet) -> bool:
    cells = [cell for cells in sheet.sample for cell in cells if cell]
    return sum(len(cell.split()) for cell in cells) > _LONGEST_ENTRY * len(cells)


def _members(sheet: Sheet, chosen: list[int], texts: list[int]) -> categories.Members:
    columns = chosen or categories.titled_columns(sheet, texts) or texts
    if len(columns) == 2:
        if titled := sheet.titled(titles.CATEGORY, columns):
            if len(titled) == 1:
                return categories.members_of_rows(sheet, sorted(columns, key=titled.__contains__))
        elif found := categories.by_repeats(sheet, columns):
            return categories.members_of_rows(sheet, found)
        elif len(set(sheet.column(columns[1]))) < 0.8 * len(sheet.sampled(columns[1])):
            return categories.members_of_rows(sheet, columns)
    return categories.members_of_columns(sheet, chosen or categories.without_notes(sheet, columns))


def _yes_or_no(sheet: Sheet, name: str, chosen: list[int], texts: list[int], seed: int) -> Benchmark:
    if not chosen:
        verdicts = [column for column in range(sheet.width) if rated_pairs.holds_verdicts(sheet, column)]
        chosen = rated_pairs.find_verdict_columns(sheet, texts, verdicts) if verdicts else word_columns(sheet, texts)
    pairs = rated_pairs.read_pairs(sheet, chosen)
    ratings = rated_pairs.read_verdicts(sheet, chosen[2]) if chosen[2:] else (1.0,) * len(pairs)
    listed = with_repeats_merged(Benchmark(name, pairs, ratings, kind=YES_NO))
    return Benchmark.from_related(name, listed.items, seed=seed) if all(ratings) else listed
