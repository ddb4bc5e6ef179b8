"""Writes reference.md from the docstrings of the public names."""

import inspect
import re
from pathlib import Path

import dsmopt

PAGE = Path(__file__).with_name("reference.md")
_HEADING = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.M)


def public():
    """Each public function and class by its name. After a class come its methods that describe their arguments."""
    for name in sorted(dsmopt.__all__, key=str.lower):
        thing = getattr(dsmopt, name)
        yield name, thing
        for member, method in vars(thing).items() if inspect.isclass(thing) else ():
            if inspect.isfunction(method) and not member.startswith("_") and len(sections(method)) > 1:
                yield f"{name}.{member}", method


def sections(thing):
    """A NumPy-style docstring's text by heading; the opening has the empty one."""
    opening, *rest = _HEADING.split(inspect.cleandoc(thing.__doc__ or ""))
    return {"": opening, **dict(zip(rest[::2], rest[1::2], strict=True))}


def entries(section):
    """The terms of a section such as Parameters, each with its description on one line."""
    found = re.findall(r"^(\S.*)\n((?:[ ]+.*\n|\n(?=[ ]))*)", section + "\n", re.M)
    return [(term.partition(" : ")[0], " ".join(text.split())) for term, text in found if text.strip()]


def arguments(thing):
    if inspect.isclass(thing) and issubclass(thing, Exception):
        return []
    return [each for each in inspect.signature(thing).parameters.values() if each.name != "self"]


def _call(name, thing):
    bare = [argument.replace(annotation=argument.empty) for argument in arguments(thing)]
    signature = re.sub(r"<function (\S+) at \w+>", r"\1", str(inspect.Signature(bare)))  # the address varies
    return f"{name if '.' in name else f'dsmopt.{name}'}{signature}"


def _entry(name, thing):
    by_heading = sections(thing)
    parts = [f"{'###' if '.' in name else '##'} {name}"]
    if inspect.isfunction(thing) or "Parameters" in by_heading:
        parts.append(f"`{_call(name, thing)}`")
    for heading, text in by_heading.items():
        text, prompt, example = text.partition(">>> ")
        if heading in ("Parameters", "Attributes"):
            rows = (f"| `{term}` | {meaning.replace('|', '&#124;')} |" for term, meaning in entries(text))
            parts.append("\n".join([f"| {heading} | |", "|---|---|", *rows]))
        elif heading in ("Returns", "Yields", "Raises"):
            parts += [f"{heading} `{term}`. {meaning}" for term, meaning in entries(text)]
        elif text.strip():
            parts.append(text.strip())
        if prompt:
            parts.append(f"```pycon\n{prompt}{example.strip()}\n```")
    return "\n\n".join(parts)


def page():
    names = ", ".join(f"[{name}](#{name.lower()})" for name, _ in public() if "." not in name)
    opening = "Every name in `dsmopt`. `python docs/write_reference.py` writes this page from their docstrings."
    return "\n\n".join(["# Python reference", opening, names, *(_entry(*each) for each in public())]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
