"""Which kind of benchmark a sheet holds, and its items. Every row of data becomes an item or an error."""

from dsmopt.data.benchmarks import questions, rated_pairs
from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.data.tables.headers import with_header
from dsmopt.data.tables.sheet import Columns, Sheet
from dsmopt.data.tables.word_pairs import text_columns


def read_benchmark(sheet: Sheet, name: str, columns: Columns = ()) -> Benchmark:
    sheet = with_header(sheet, columns)
    chosen = list(map(sheet.position, columns))
    if chosen and (len(chosen) < 3 or len(set(chosen)) < len(chosen)):
        raise sheet.fail("`columns` needs three different columns: two of words, then one of ratings.")
    texts = text_columns(sheet)
    numeric = rated_pairs.number_columns(sheet, texts)
    if len(chosen) > 3 or (not chosen and questions.holds_questions(sheet, texts, numeric)):
        return Benchmark(name, questions.read_questions(sheet, chosen or questions.find_columns(sheet, texts, numeric)))
    return Benchmark(
        name, *rated_pairs.read_rated_pairs(sheet, chosen or rated_pairs.find_columns(sheet, texts, numeric))
    )
