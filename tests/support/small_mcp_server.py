"""An MCP server without the SDK, so that it starts at once."""

import json
import os
import sys
import time

CITY = {
    "type": "object",
    "properties": {"city": {"$ref": "#/$defs/city"}},
    "required": ["city"],
    "$defs": {"city": {"type": "string", "pattern": "^[A-Z]\\D+$"}},
}
TOOLS = [
    {
        "name": "weather",
        "description": "The weather forecast for a city.",
        "inputSchema": CITY,
        "annotations": {"readOnlyHint": True},
    },
    *(
        {"name": name, "inputSchema": {"type": "object"}}
        for name in ("hang", "die", "refuse", "flood", "self")
    ),
]
# By cursor. An empty one leads on, like any other.
PAGES = {
    None: {"tools": TOOLS[:2], "nextCursor": "2"},
    "2": {"tools": TOOLS[2:4], "nextCursor": ""},
    "": {"tools": TOOLS[4:], "nextCursor": os.environ.get("LAST_CURSOR")},
}


def call(name, arguments):
    if name == "hang":
        time.sleep(600)
    if name == "die":
        sys.exit(f"out of luck {os.environ.get('API_KEY', '')}")
    texts = {
        "weather": f"It is 17 degrees in {arguments.get('city')}.",
        "refuse": "No such account.",
        "flood": "\x1b[31mword " * 100_000,
        "self": json.dumps({"pid": os.getpid(), "folder": os.getcwd(), "environment": dict(os.environ)}),  # noqa: PTH109
    }
    return {"content": [{"type": "text", "text": texts[name]}], "isError": name == "refuse"}


def answer(method, params):
    if method == "initialize":
        about = {"name": "small", "version": "1"}
        return {
            "result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}
        }
    if method == "tools/list":
        return {"result": PAGES[params.get("cursor")]}
    if method == "tools/call":
        return {"result": call(params["name"], params.get("arguments") or {})}
    return {"error": {"code": -32601, "message": "Method not found"}}


if __name__ == "__main__":
    print("A stray line, as many servers print.", flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request:
            reply = answer(request["method"], request.get("params") or {})
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
