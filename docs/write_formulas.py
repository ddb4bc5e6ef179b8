"""Writes formulas.md and glossary.md from the code, so that each is typed once. A test checks that they are current."""

from pathlib import Path

from dsmopt.model.explanation import SYMBOLS
from dsmopt.model.formulas.functions import NAMED
from dsmopt.model.formulas.similarity import language, singles
from dsmopt.model.formulas.weighting import plain, scheme
from dsmopt.model.words.glossary import GLOSSARY


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def code(text):
    return f"`{text}`" if text else ""


def symbols(meanings, definitions):
    rows = [[code(name), meaning] for name, meaning in meanings.items()]
    return table(["Symbol", "Meaning"], rows + [[code(name), code(text)] for name, text in definitions.items()])


def formulas():
    measures = [
        [code(each.name), "distance" if each.distance else "", code(each.formula)] for each in singles.single_measures()
    ]
    tables = (plain.FREQUENCIES, plain.TF_IDF, plain.PMI_VARIANTS, plain.TESTS, plain.COEFFICIENTS, plain.EXTRA)
    schemes = [[code(s.name), code(s.formula), code(s.zero_if)] for each in tables for s in plain.schemes_of(each)]
    sums = {f"{name}(…)": meaning for name, meaning in language.FORMS_EXPLAINED.items()}
    parts = [
        "# Formulas",
        "The measures and schemes that have a formula of their own; the families are in [catalogue.md](catalogue.md).\n"
        "`python docs/write_formulas.py` writes this page from the definitions that dsmopt computes.",
        "## Functions",
        table(["Function", "Meaning"], [[code(name), SYMBOLS[name]] for name in NAMED if name in SYMBOLS]),
        "Also " + ", ".join(code(name) for name in NAMED if name not in SYMBOLS) + ".",
        "## Measures",
        symbols({**language.LANGUAGE.symbols, **sums}, language.LANGUAGE.definitions),
        "`ApSyn`, `Rbo` and the two `SocPmi` measures first keep each word's largest weights. `dsmopt explain`\n"
        "says how many, and defines the helpers `K`, `Y`, `E`, `flat`, `place` and `y`.",
        table(["Name", "Kind", "Formula"], measures),
        "## Schemes",
        symbols(scheme.LANGUAGE.symbols, scheme.LANGUAGE.definitions),
        "The last eleven are outside the thesis's 2907.",
        table(["Name", "Weight", "0 if"], schemes),
    ]
    return "\n\n".join(parts) + "\n"


def glossary():
    parts = [
        "# Glossary",
        "`dsmopt explain NAME` says what any term, [parameter](parameters.md), setting or named configuration means.\n"
        "`python docs/write_formulas.py` writes this page.",
        table(["Term", "Meaning"], GLOSSARY.items()),
    ]
    return "\n\n".join(parts) + "\n"


PAGES = {"formulas.md": formulas, "glossary.md": glossary}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(page(), encoding="utf-8")
