"""Type checkers and linters with a form of their own: tsc, mypy and ESLint."""

import re
from itertools import pairwise, takewhile

from .failure import NUMBER, Failure, Frame, is_underline
from .mentions import file_alone

_TSC = re.compile(
    rf"\s*(?:.*: +)?(?P<path>\S.*?)(?:\((?P<line>{NUMBER}),(?P<column>{NUMBER})\):|:({NUMBER}):({NUMBER}) -)"
    r" error (?P<code>TS\d+): ?(?P<message>.*)"
)
_TSC_WITHOUT_PLACE = re.compile(r"\s*error (TS\d+): (.*)")
_MYPY = re.compile(
    rf"(?P<path>\S.*?\.pyi?):(?P<line>{NUMBER})(?::(?P<column>{NUMBER})[:\d]*)?: error:(?P<message>.*)"
)
_MYPY_CODE = re.compile(r"\[[a-z-]+\]$")
_ESLINT_ROW = re.compile(
    rf"\s*(?:Line )?(?P<line>{NUMBER}):(?P<column>{NUMBER}):? +(?:(?P<level>[Ee]rror|[Ww]arning):? +)?"
    r"(?P<message>\S.*?)(?:  +(?P<rule>[\w@/-]+))?$"
)


def tsc_failures(lines: list[str]) -> list[Failure]:
    failures: list[Failure] = []
    for position, text in enumerate(lines):
        if "error TS" not in text:
            continue
        if match := _TSC.match(text):
            line, column = int(match["line"] or match[4]), int(match["column"] or match[5])
            below = lines[position + 1 : position + 9]
            reasons = [reason.strip() for reason in takewhile(lambda one: one.startswith("  "), below)]
            reasons = [reason for reason in reasons if "error TS" not in reason]
            frame = Frame(match["path"], line, column)
            for source, underline in pairwise(below):
                if source.lstrip().startswith(f"{line} ") and is_underline(underline) and not frame.quote:
                    frame.quote = source.lstrip().removeprefix(str(line)).strip()
            message = "\n".join([match["message"], *reasons[-1:]])
            failures.append(Failure(match["code"], message, [frame], position, stage="build"))
        elif match := _TSC_WITHOUT_PLACE.match(text):
            failures.append(Failure(match[1], match[2], position=position, stage="build"))
    return failures


def mypy_failures(lines: list[str]) -> list[Failure]:
    failures: list[Failure] = []
    for position, text in enumerate(lines):
        if match := _MYPY.match(text):
            parts = [match["message"].strip()]
            # With --pretty, a message is wrapped. It ends with its code.
            for below in takewhile(lambda one: re.match(r"\S", one), lines[position + 1 : position + 5]):
                if _MYPY_CODE.search(parts[-1]) or ".py" in below.partition(":")[0]:
                    break
                parts.append(below)
            message = " ".join(" ".join(parts).split()) if _MYPY_CODE.search(parts[-1]) else parts[0]
            frame = Frame(match["path"], int(match["line"]), int(match["column"] or 0) or None)
            failures.append(Failure("error", message, [frame], position, stage="check"))
    return failures


def eslint_failures(lines: list[str]) -> list[Failure]:
    """A file's path, and below it a row for each problem. Warnings count only where they fail the run."""
    errors: list[Failure] = []
    warnings: list[Failure] = []
    path = None
    for position, text in enumerate(lines):
        if path and (row := _ESLINT_ROW.match(re.sub("   +", "  ", text))):
            frame = Frame(path, int(row["line"]), int(row["column"]))
            found = warnings if (row["level"] or "").lower() == "warning" else errors
            found.append(Failure(row["rule"] or "error", row["message"], [frame], position, stage="check"))
        else:
            path = file_alone(text)
    return errors or (warnings if any("too many warnings" in line for line in lines) else [])
