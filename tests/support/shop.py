"""A small project for the tests of the terminal and the web page."""

QUESTION = "Which port does the cache use in conf/cache.toml?"
ANSWER = "The cache uses port 6380."
WRONG = "The cache uses port 9999."


def command_skill(name, *commands):
    """The files of a skill, so that the message `/name` makes a turn want those commands."""
    folder = f".agents/skills/{name}"
    step = "[[steps]]\ntext = 'Run it'\ntool = 'run_command'\nargs = {{ command = '{}' }}\n"
    return {
        f"{folder}/SKILL.md": f"---\nname: {name}\ndescription: Makes a mark.\n---\nSay that it is done.\n",
        f"{folder}/workflow.toml": "".join(map(step.format, commands)),
    }


SHOP = {
    "conf/cache.toml": "[cache]\nport = 6380\n",
    "marks": "",
    **command_skill("mark", "echo x >> marks"),
    **command_skill("nap", "touch napping; sleep 300"),
}

CRASH = {"app.py": "\n" * 814 + "def price(prices):\n    return prices['tea']\n"}
TRACE = """Traceback (most recent call last):
  File "app.py", line 816, in price
    return prices['tea']
KeyError: 'tea'"""

CLAIMED = {
    "answer": "The port is `6380`. It is never changed.",
    "status": "grounded",
    "tool_calls": [],
    "edit": None,
    "nodes": [],
    "findings": [],
    "sources": [
        {"path": "conf/cache.toml", "line": 2, "text": "port = 6380"},
        {"path": "app.py", "line": 2, "text": "    if port:\n        return 7"},
    ],
    "claims": [
        {"text": "The port is `6380`.", "sources": [0], "doubted": False},
        {"text": "It is never changed.", "sources": [1], "doubted": True},
    ],
}
