"""CPU time and peak memory of `dsmopt count` on one text saved in several formats.

python benchmarks/counting_formats.py CORPUS      (Linux; a plain or compressed text with a paragraph on each line)

Each paragraph is a record, and three are a file of the folder. One vertical file has the words alone; the other, and
the TEI, add a tag and a lemma to each, and are counted without parts of speech. It fails if a file gives other
counts, or takes over twice the time; TEI and the folder may take three times. The folder's counts may differ, as a
small file can be a numbered list, whose numbers are left out.
"""

import argparse
import csv
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

from counting_scale import measure
from xopen import xopen

from dsmopt.data.words.tokens import Tokeniser

_PARAGRAPHS_IN_A_FILE = 3
_MOST_TIMES = {"w.xml": 3, "folder": 3}


def write_formats(corpus: Path, folder: Path) -> list[Path]:
    files = [folder / name for name in ("plain.txt", "lines.jsonl", "table.csv", "words.vrt", "tagged.vrt", "w.xml")]
    plain, lines, table, words, tagged, tei = streams = [file.open("w", encoding="utf-8", newline="") for file in files]
    rows, split = csv.writer(table), Tokeniser("en").split
    rows.writerow(["id", "url", "text"])
    tei.write("<TEI><text>\n")
    (folder / "folder").mkdir()
    with xopen(corpus, encoding="utf-8") as paragraphs:
        for number, paragraph in enumerate(map(str.strip, paragraphs)):
            plain.write(f"{paragraph}\n")
            lines.write(json.dumps({"id": number, "url": f"https://example.org/{number}", "text": paragraph}) + "\n")
            rows.writerow([number, f"https://example.org/{number}", paragraph])
            tokens = [token or "." for chunk in paragraph.split() for token in split(chunk)]
            words.write("".join([f'<s id="{number}">\n', *(f"{token}\n" for token in tokens), "</s>\n"]))
            fields = (".\tSENT\t.\n</s>\n<s>\n" if token == "." else f"{token}\tFW\t<unknown>\n" for token in tokens)
            tagged.write("".join([f'<s id="{number}">\n', *fields, "</s>\n"]))
            elements = (
                "</s><s>\n" if token == "." else f'<w xml:id="w{number}.{at}" lemma="_" pos="FW">{escape(token)}</w>\n'
                for at, token in enumerate(tokens)
            )
            tei.write("".join(["<s>\n", *elements, "</s>\n"]))
            with (folder / "folder" / f"{number // _PARAGRAPHS_IN_A_FILE}.txt").open("a", encoding="utf-8") as file:
                file.write(f"{paragraph}\n")
    tei.write("</text></TEI>")
    for stream in streams:
        stream.close()
    return [*files, folder / "folder"]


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
    differs = any(result.fingerprint != plain.fingerprint for result in results[:-1])
    limits = [_MOST_TIMES.get(file.name, 2) * plain.cpu_seconds for file in files]
    if differs or any(result.cpu_seconds > limit for result, limit in zip(results, limits, strict=True)):
        raise SystemExit(1)


if __name__ == "__main__":
    main()
