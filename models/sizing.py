"""How large a window and how much evidence suit a model on this machine."""

import platform
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..core.settings import Settings
from .inventory import Details


class Room(NamedTuple):
    window: int
    context_tokens: int


# By the least number of parameters: without a GPU, and with one. A processor reads a few dozen tokens
# a second, so each token of evidence is waited for. The smallest models lose their way in more.
_ROOMS = (
    (6e9, Room(8192, 3000), Room(16_384, 6000)),
    (1e9, Room(8192, 1800), Room(8192, 3000)),
    (0, Room(4096, 300), Room(4096, 300)),
)
# A server that does not tell is taken to have a model of the size that most people run, in the
# window that most servers start with.
_USUAL_PARAMETERS = 7e9
_USUAL_WINDOW = 4096


@dataclass(frozen=True)
class Traits:
    window: int
    context_tokens: int
    can_think: bool
    drops_schemas: bool


def fit(details: Details, settings: Settings, gpu: bool) -> Traits:
    """A value that the user set wins, as far as the model's own length allows."""
    parameters = details.parameters or _USUAL_PARAMETERS
    room = next(fast if gpu else slow for least, slow, fast in _ROOMS if parameters >= least)
    evidence = settings.chosen("context_tokens")
    window = settings.chosen("window") or max(
        room.window if details.window else _USUAL_WINDOW, 2 * (evidence or 0)
    )
    # Ollama lowers a window above the trained length without saying so.
    window = min(window, details.window or window)
    can_think = settings.think == "on" if details.thinks is None else details.thinks
    return Traits(
        window, evidence or min(room.context_tokens, window * 3 // 8), can_think, details.drops_schemas
    )


def has_gpu() -> bool:
    """Whether this machine has one that model servers use: Apple's, NVIDIA's, or AMD's with ROCm."""
    if platform.system() == "Darwin":
        return platform.machine() == "arm64"
    if platform.system() == "Windows":
        return bool(shutil.which("nvidia-smi"))
    # Under WSL the driver has no device of its own. AMD's device is there for built-in graphics too.
    nvidia = Path("/dev/nvidiactl").exists() or Path("/usr/lib/wsl/lib/libcuda.so").exists()
    return nvidia or (Path("/dev/kfd").exists() and Path("/opt/rocm").exists())
