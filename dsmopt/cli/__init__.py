"""The command line: arguments and printing, nothing else.

Each command has a file, and imports the heavy modules inside its function so that `--help` stays quick.
"""

import atexit
import gc
import io
import sys
import warnings
from functools import cache
from importlib import import_module

import typer

from dsmopt import __version__
from dsmopt.cli.output import tell
from dsmopt.errors import DsmoptError

# In the order of `--help`. Each name is a module of this package with a function `command`.
COMMANDS = [
    "build",
    "init",
    "check",
    "count",
    "run",
    "crossvalidate",
    "status",
    "results",
    "dashboard",
    "report",
    "delete",
    "evaluate",
    "list",
    "explain",
    "compare",
    "transfer",
    "similarity",
    "neighbours",
    "changes",
    "export",
]

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for _name in COMMANDS:
    app.command(_name)(import_module(f"dsmopt.cli.{_name}").command)


@app.callback(invoke_without_command=True)
def _options(version: bool = typer.Option(False, "--version", help="Print the version and exit.")) -> None:
    """Find the best distributional semantic model for your corpus, counts or word vectors."""
    if version:
        print(__version__)
        raise typer.Exit


def main() -> None:
    """Run a command, and turn a user's mistake into one message with no traceback."""
    gc.set_threshold(200_000)  # imports and large tables make many objects but no garbage
    atexit.register(gc.freeze)  # nor is it worth looking for any on the way out
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # redirected on Windows, it would have a code page that lacks ő
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    show_once = cache(lambda text: tell(f"Warning: {text}"))  # a command may read one file several times
    warnings.showwarning = lambda message, *_, **__: show_once(str(message))
    try:
        app(prog_name="dsmopt")
    except (DsmoptError, OSError) as error:
        sys.exit(f"Error: {error}")
    except MemoryError as error:
        detail = f" {str(error).rstrip('.')}." if str(error) else ""
        sys.exit(f"Error: Out of memory.{detail} Allow more memory, or use fewer --jobs or a smaller input.")
