import sys
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

from support.skill_folders import write_skill


def test_the_sdks_client_gets_read_only_tools_and_findings(project, home):
    manifest = '{"dependencies": {}, "scripts": {"build": "touch marker"}}'
    root = project({"package.json": manifest, "a.js": 'require("dayjs")\n', ".env": "KEY=hidden"})
    write_skill(
        home / "skills", "mark", workflow='[[steps]]\ntool = "run_command"\nargs.command = "touch marker"'
    )
    server = StdioServerParameters(
        command=str(Path(sys.executable).with_name("handrail")),
        args=["mcp", "-C", str(root)],
        env={"HANDRAIL_HOME": str(home), "HANDRAIL_COMMANDS": "always"},
    )

    async def use():
        async with Client(server) as client:
            names = {tool.name for tool in (await client.list_tools()).tools}
            assert {"read_file", "search_project", "skill_debug_error"} <= names
            assert "run_command" not in names
            assert "dayjs" in (await client.call_tool("read_file", {"path": "a.js"})).content[0].text
            report = (await client.call_tool("skill_resolve_dependencies")).structured_content
            assert ("missing", "dayjs") in [(found["kind"], found["name"]) for found in report["findings"]]
            for name, args in [
                ("read_file", {"path": ".env"}),
                ("read_file", {"path": "../outside"}),
                ("read_file", {}),
                ("run_command", {"command": "touch marker"}),
                ("skill_mark", {}),
                ("skill_debug_error", {"text": 1}),
            ]:
                assert (await client.call_tool(name, args)).is_error

    anyio.run(use)
    assert not (root / "marker").exists()
