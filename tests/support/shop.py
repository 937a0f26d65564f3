"""A small project for the tests of the terminal and the web page."""

QUESTION = "Which port does the cache use in conf/cache.toml?"
ANSWER = "The cache uses port 6380."


def command_skill(name, command):
    """The files of a skill, so that the message `/name` makes a turn want that command."""
    folder = f".agents/skills/{name}"
    step = f"[[steps]]\ntext = 'Run it'\ntool = 'run_command'\nargs = {{ command = '{command}' }}\n"
    return {
        f"{folder}/SKILL.md": f"---\nname: {name}\ndescription: Makes a mark.\n---\nSay that it is done.\n",
        f"{folder}/workflow.toml": step,
    }


SHOP = {
    "conf/cache.toml": "[cache]\nport = 6380\n",
    "marks": "",
    **command_skill("mark", "echo x >> marks"),
    **command_skill("nap", "touch napping; sleep 300"),
}
