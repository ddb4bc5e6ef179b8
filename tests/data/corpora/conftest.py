import pytest

import dsmopt


@pytest.fixture(scope="session")
def count_text(tmp_path_factory):
    """Counts a corpus given as text or bytes."""
    folder = tmp_path_factory.mktemp("corpus")

    def count(text, **options):
        path = folder / "corpus.txt"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return dsmopt.count(path, **options)

    return count


@pytest.fixture(scope="session")
def cells():
    """The cells of a space, or of counts with one space, as {(word, feature): value}."""

    def cells(source, occurrences=False):
        [space] = getattr(source, "spaces", [source])
        matrix = space.matrix.tocoo()
        values = space.plain_occurrences() if occurrences else matrix.data
        return {
            (space.vocabulary.words[row], space.features[column]): value
            for row, column, value in zip(matrix.row, matrix.col, values.tolist(), strict=True)
        }

    return cells
