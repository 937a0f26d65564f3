"""Invented secrets. They are made when the tests run, so that the repository holds none."""

import base64
import hashlib


def noise(count, seed=""):
    """Letters and digits that look random."""
    return base64.b64encode(hashlib.shake_128(f"{count}{seed}".encode()).digest(count), b"Az").decode()[
        :count
    ]


def digest(count):
    return hashlib.shake_128().hexdigest(count // 2)


GITHUB_TOKEN = f"ghp_{noise(36)}"
