import ast
import json

import pytest

from handrail.core.errors import ToolError
from handrail.tools.workspace import Workspace


def read(project, notebook):
    return Workspace(project({"a.ipynb": json.dumps(notebook)})).read_text("a.ipynb")


def code(source, **more):
    return {"cell_type": "code", "source": source.splitlines(keepends=True), **more}


def test_cells_are_source_and_outputs_are_left_out(project):
    outputs = [{"data": {"image/png": "iVBOR" * 2_100_000, "text/plain": ["\ud83d", float("nan")]}}]
    prose = {"cell_type": "markdown", "source": f"# Tides\n\n![](data:image/png;base64,{'A' * 200})"}
    assert read(project, {"cells": [prose, code("import numpy\nRATE = 3\n", outputs=outputs)]}) == (
        "# %% [markdown]\n# # Tides\n#\n# ![](data:image/png;base64,…)\n\n# %%\nimport numpy\nRATE = 3\n"
    )


@pytest.mark.parametrize(
    ("source", "python"),
    [
        ("%matplotlib inline\n!ls data\nnames = !ls", "# %matplotlib inline\n# !ls data\nnames = ...  # !ls"),
        ("%%bash\nimport -window root", "# %%bash\n# import -window root"),
        ("%%time\nimport tabulate", "# %%time\nimport tabulate"),
        ("%time total = add(1)", "total = add(1)  # %time"),
        ("for name in names:\n    !rm {name}", "for name in names:\n    pass  # !rm {name}"),
        ("!pip install a \\\n  b\nimport a", "# !pip install a \\\n#   b\nimport a"),
        ("frame.head?\npip install a", "# frame.head?\n# pip install a"),
        ("rest = (7\n  %size)", "rest = (7\n  %size)"),
        ("!ls\nsame = (a\n  != b)\nls = 3", "# !ls\nsame = (a\n  != b)\nls = 3"),
    ],
)
def test_magics_leave_valid_python_on_the_same_lines(project, source, python):
    text = read(project, {"cells": [code(source)]})
    assert text == f"# %%\n{python}\n"
    ast.parse(text)


def test_another_language_is_not_taken_for_python(project):
    notebook = {"cells": [code("import Plots")], "metadata": {"kernelspec": {"language": "julia"}}}
    assert read(project, notebook) == "# %%\n# import Plots\n"


def test_the_older_format(project):
    notebook = {"worksheets": [{"cells": [{"cell_type": "code", "input": ["x = 1"]}]}], "nbformat": 3}
    assert read(project, notebook) == "# %%\nx = 1\n"


@pytest.mark.parametrize("notebook", [[], {"cells": 3}, {"cells": [{"source": [1]}]}])
def test_what_is_no_notebook_is_refused_by_name(project, notebook):
    with pytest.raises(ToolError, match="is not a valid notebook: Expected"):
        read(project, notebook)
