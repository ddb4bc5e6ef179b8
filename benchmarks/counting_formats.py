"""CPU time and peak memory of `dsmopt count` on one text saved plainly, as JSON Lines, as CSV and vertically.

python benchmarks/counting_formats.py CORPUS      (Linux; a plain or compressed text with a paragraph on each line)

Each paragraph is a record. One vertical file has the words alone; the other adds a tag and a lemma to each, and is
counted without parts of speech. It fails if a format gives other counts, or takes over twice the time.
"""

import argparse
import csv
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from counting_scale import measure
from xopen import xopen

from dsmopt.data.words.tokens import Tokeniser


def write_formats(corpus: Path, folder: Path) -> list[Path]:
    files = [folder / name for name in ("plain.txt", "lines.jsonl", "table.csv", "words.vrt", "tagged.vrt")]
    plain, lines, table, words, tagged = streams = [file.open("w", encoding="utf-8", newline="") for file in files]
    rows, split = csv.writer(table), Tokeniser("en").split
    rows.writerow(["id", "url", "text"])
    with xopen(corpus, encoding="utf-8") as paragraphs:
        for number, paragraph in enumerate(map(str.strip, paragraphs)):
            plain.write(f"{paragraph}\n")
            lines.write(json.dumps({"id": number, "url": f"https://example.org/{number}", "text": paragraph}) + "\n")
            rows.writerow([number, f"https://example.org/{number}", paragraph])
            tokens = [token or "." for chunk in paragraph.split() for token in split(chunk)]
            words.write("".join([f'<s id="{number}">\n', *(f"{token}\n" for token in tokens), "</s>\n"]))
            fields = (".\tSENT\t.\n</s>\n<s>\n" if token == "." else f"{token}\tFW\t<unknown>\n" for token in tokens)
            tagged.write("".join([f'<s id="{number}">\n', *fields, "</s>\n"]))
    for stream in streams:
        stream.close()
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    with TemporaryDirectory() as folder:
        files = write_formats(parser.parse_args().corpus, Path(folder))
        Path(folder, "small.vrt").write_text("Compile\tVB\nthe\tDT\nkernels\tNNS\n.\t.\n")
        measure(Path(folder, "small.vrt"))
        results = [measure(file, "--no-pos") for file in files]
    plain = results[0]
    for file, result in zip(files, results, strict=True):
        is_same = result.fingerprint == plain.fingerprint
        print(f"{file.name:12} {result}, {result.cpu_seconds / plain.cpu_seconds:.2f}x, the same counts: {is_same}")
    differs = any(result.fingerprint != plain.fingerprint for result in results)
    if differs or any(result.cpu_seconds > 2 * plain.cpu_seconds for result in results):
        raise SystemExit(1)


if __name__ == "__main__":
    main()
