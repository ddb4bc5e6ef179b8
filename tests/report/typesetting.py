import re
import shutil
import subprocess

import pytest

_DOCUMENT = r"""\documentclass[a4paper,%dpt]{article}
\usepackage{booktabs}
\newcommand{\measure}[1]{\setbox0\hbox{\input{#1}\unskip}%%
\typeout{SIZE #1 \the\wd0 \space\the\dimexpr\ht0+\dp0\relax \space\the\textwidth \space\the\textheight}}
\begin{document}
%s
\end{document}
"""


def too_large(files, folder, points=10):
    """Those of these LaTeX tables that are wider or higher than the text block of an A4 article."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not on PATH")
    blocks = {}
    for file in files:
        for number, block in enumerate(file.read_text().split("\\medskip")):
            blocks[name := f"block{len(blocks)}.tex"] = f"{file.name}, block {number + 1}"
            (folder / name).write_text(block.strip())
    (folder / "all.tex").write_text(_DOCUMENT % (points, "\n".join(rf"\measure{{{name}}}" for name in blocks)))
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
    sizes = re.findall(r"SIZE (\S+) ([\d.]+)pt ?([\d.]+)pt ?([\d.]+)pt ?([\d.]+)pt", done.stdout)
    assert len(sizes) == len(blocks)
    return [
        (blocks[name], width, height)
        for name, width, height, most_width, most_height in sizes
        if float(width) > float(most_width) or float(height) > float(most_height)
    ]
