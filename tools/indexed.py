"""How a tool reaches the workspace's index."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from ..index.database import with_database
from ..index.freshness import refresh
from ..index.store import Index
from .file_text import TEXT_VERSION
from .tool import ToolContext
from .unsearched import Unsearched
from .workspace import Workspace

Result = TypeVar("Result")


def with_index(context: ToolContext, use: Callable[[Index], Result], scope: str = ".") -> Result:
    """Call `use` on an index that agrees with the files in scope. It is locked meanwhile, so do not nest."""
    workspace = context.workspace

    def fresh(database: sqlite3.Connection) -> Result:
        index, gaps = Index(database, workspace, scope), Unsearched()
        read = partial(workspace.text_or_gap, gaps=gaps)
        refresh(index, _files(workspace, scope, gaps), read, context.emit, context.stop)
        index.unsearched = gaps.notes()
        return use(index)

    return with_database(workspace.root, str(TEXT_VERSION), fresh, context.emit, context.stop)


def _files(workspace: Workspace, scope: str, gaps: Unsearched) -> Iterator[tuple[str, os.stat_result]]:
    if workspace.is_file(scope):
        yield scope, workspace.resolve(scope).stat()
        return
    for path, entry in workspace.scan(scope, gaps):
        try:
            yield path, entry.stat(follow_symlinks=False)
        except OSError:
            gaps.add(path, "could not be read")
