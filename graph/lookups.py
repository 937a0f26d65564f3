"""The nodes' look-ups, answered from the real workspace."""

import re
from functools import cached_property

from ..core.errors import ToolError
from ..core.paths import looks_like_file
from ..core.ports import NamedPaths, NamedSymbol, Option, SkillMatch, ToolSpec
from ..core.syntax import CODE_NAME, code_names
from ..index.embedding import embed
from ..index.paths import paths_like
from ..skills.catalog import Catalog, load_skills
from ..skills.detection import match_skills
from ..skills.guidance import project_guidance
from ..skills.likeness import MAX_PLAUSIBLE, rank_options, says_no_more
from ..skills.reading import SEARCHED
from ..tools.named_paths import named_paths
from ..tools.named_symbols import named_symbols
from ..tools.toolbox import Toolbox

CANDIDATES = 15


class LiveLookUps:
    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox
        self._workspace = toolbox.context.workspace

    @cached_property
    def _catalog(self) -> Catalog:
        return load_skills(self._workspace)

    def match_skills(self, text: str) -> SkillMatch:
        return match_skills(self._catalog, text)

    def named_paths(self, text: str) -> NamedPaths:
        if not self._workspace.is_project:
            return {"found": [], "missing": [], "project": ""}
        return named_paths(self._workspace, text)

    def named_symbols(self, text: str) -> list[NamedSymbol]:
        # `res.json` may be a file or a method.
        names = [*code_names(text), *(one for one in CODE_NAME.findall(text) if looks_like_file(one))]
        # An option of one word, such as `--auth`, has namesakes only by chance.
        names = [name for name in names if not re.fullmatch(r"--\w+", name)]
        try:
            return named_symbols(self._toolbox.context, names) if names else []
        except ToolError:
            return []  # The search that follows meets the same refusal, and reports it.

    def message_kinds(self, text: str) -> list[Option]:
        options: list[Option] = rank_options("kinds", text)
        # Code gives a definition's place and nothing else. A message that asks more is a look-up.
        if not says_no_more("kinds", "definition", text):
            score = max(one["score"] for one in options if one["name"] in ("definition", "look_up"))
            options = [
                {**one, "score": score} if one["name"] == "look_up" else one
                for one in options
                if one["name"] != "definition"
            ]
            options.sort(key=lambda one: -one["score"])
        return [one for place, one in enumerate(options) if place < MAX_PLAUSIBLE or one["name"] in SEARCHED]

    def moods(self, text: str) -> list[Option]:
        return rank_options("moods", text)

    def follow_up_kinds(self, text: str) -> list[Option]:
        return rank_options("follow_ups", text)

    def closeness(self, texts: list[str]) -> list[float]:
        if (vectors := embed(texts)) is None:
            return [0.0] * len(texts[1:])
        return [round(cosine, 4) for cosine in (vectors[1:] @ vectors[0]).tolist()]

    def candidate_paths(self, text: str) -> list[str]:
        if not self._workspace.is_project:
            return ["."]
        named = [file["path"] for file in self.named_paths(text)["found"]]
        return list(dict.fromkeys([".", *named, *paths_like(self._workspace, text, CANDIDATES)]))

    def fitting_tools(self, text: str) -> list[ToolSpec]:
        return self._toolbox.fitting(text)

    def project_guidance(self, text: str) -> str:
        return project_guidance(self._workspace, text)
