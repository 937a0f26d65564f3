"""The dependencies that one package.json declares."""

from ..core.errors import ToolError
from ..core.evidence import Evidence, ToolResult, file_evidence, tool_result
from .project.files import ProjectFiles, folder_of, join
from .project.npm_manifest import SECTIONS, read_npm_package
from .tool import ToolContext


def extract_package_json_deps(context: ToolContext, path: str = "package.json") -> ToolResult:
    """List the dependencies that package.json declares, with their versions."""
    workspace = context.workspace
    real = workspace.resolve(path)
    path = join(workspace.relative(real), "package.json") if real.is_dir() else workspace.relative(real)
    lines = workspace.read_text(path).split("\n")
    files = ProjectFiles(workspace, context.stop)
    package = read_npm_package(files, path, folder_of(path))
    if not package.complete:
        broken = files.broken[0]
        raise ToolError(f"{broken['path']}:{broken['line']} {broken['detail']}")
    output: list[str] = []
    evidence: list[Evidence] = []
    for section in SECTIONS:
        if declared := [one for one in package.declarations if one.group == section]:
            output += [f"{section}:", *(f"  {one.name} {one.versions}" for one in declared)]
            numbers = [one.line or 1 for one in declared]
            text = "\n".join(lines[min(numbers) - 1 : max(numbers)])
            evidence.append(file_evidence(path, min(numbers), text, section))
    if not output:
        return tool_result(
            f"{path} declares no dependencies.", evidence=[file_evidence(path, 1, "\n".join(lines[:60]))]
        )
    return tool_result("\n".join(output), evidence=evidence)
