"""Makes an editable install of the project lead to its temporary copy."""

import importlib.util
import os
import sys

REAL, COPY = os.environ["CHECK_REAL_FOLDER"] + os.sep, os.environ["CHECK_COPY_FOLDER"] + os.sep


def moved(path):
    real = os.path.realpath(path) + os.sep
    is_own = path and real.startswith(REAL) and path != os.path.dirname(__file__)
    return os.path.normpath(COPY + real[len(REAL) :]) if is_own else path


class Redirect:
    """For installs that map names to folders with a finder of their own."""

    @classmethod
    def find_spec(cls, name, path=None, target=None):
        others = [one for one in sys.meta_path if one is not cls and hasattr(one, "find_spec")]
        spec = next(filter(None, (one.find_spec(name, path, target) for one in others)), None)
        if spec and spec.has_location and moved(spec.origin) != spec.origin:
            return importlib.util.spec_from_file_location(name, moved(spec.origin))
        return spec


sys.path[:] = [moved(path) for path in sys.path]
sys.meta_path.insert(0, Redirect)
