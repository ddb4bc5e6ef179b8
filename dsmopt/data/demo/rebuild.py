"""Rebuild the demo's counts: python -m dsmopt.data.demo.rebuild /usr/share/wordnet (Debian's wordnet-base)."""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from dsmopt.data.corpora import count
from dsmopt.data.counts.file import save_counts
from dsmopt.data.demo import demo_counts_path


def synset_lines(wordnet: Path) -> Iterator[str]:
    """Each synset's words, followed by its gloss."""
    for part in ("noun", "verb", "adj", "adv"):
        for line in (wordnet / f"data.{part}").read_text(encoding="utf-8").splitlines():
            if line.startswith(" "):  # the licence
                continue
            head, gloss = line.split("|", 1)
            fields = head.split()
            words = ", ".join(fields[4 : 4 + 2 * int(fields[3], 16) : 2])
            yield re.sub(r"\(\w+\)", "", words).replace("_", " ") + f":{gloss}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path, help="the folder with WordNet 3.0's data.noun and the rest")
    with TemporaryDirectory() as folder:
        text = Path(folder, "glosses.txt")
        text.write_text("".join(synset_lines(parser.parse_args().wordnet)), encoding="utf-8")
        counts = count(text, language="en", min_frequency=4)
    save_counts(counts, demo_counts_path(), compress=True)
    print(counts, demo_counts_path())


if __name__ == "__main__":
    main()
