"""Whether the thing asked about is simply not in the project. Code settles this, never the model."""

from .case import Case


def absence(case: Case) -> str | None:
    """The whole answer, when what the question names is not there."""
    if not case.is_about_project or case.findings or case.given or len(case.question.parts) > 1:
        return None
    reads = [done["result"] for done in case.calls if done["call"]["tool"] == "read_file"]
    was_named = all(not step["open_ended"] for step in case.state["steps"])
    if reads and was_named and not any(result["ok"] for result in reads):
        return "\n".join(result["output"] for result in reads)
    searches = [search for search in case.searches if search["complete"]]
    absent = {word for search in searches for word in search["absent"]}
    names = [name for name in [*case.question.names, *case.question.proper_names] if name in absent]
    if names:
        listed = " or ".join(f"`{name}`" for name in dict.fromkeys(names))
        return f"There is no {listed} in this project. I searched the text and the names of all its files."
    return None
