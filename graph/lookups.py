"""The nodes' look-ups, answered from the real workspace."""

from functools import cached_property

from ..core.ports import NamedPaths, SkillMatch, ToolSpec
from ..skills.catalog import Catalog, load_skills
from ..skills.detection import match_skills
from ..skills.guidance import project_guidance
from ..tools.named_paths import named_paths
from ..tools.search.paths import paths_like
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
        return named_paths(self._workspace, text)

    def candidate_paths(self, text: str) -> list[str]:
        named = [file["path"] for file in self.named_paths(text)["found"]]
        return list(dict.fromkeys([".", *named, *paths_like(self._workspace, text, CANDIDATES)]))

    def fitting_tools(self, text: str) -> list[ToolSpec]:
        return self._toolbox.fitting(text)

    def project_guidance(self, text: str) -> str:
        return project_guidance(self._workspace, text)
