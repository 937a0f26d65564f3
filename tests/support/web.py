"""The real web server on loopback, and a browser."""

import shutil
import threading
from contextlib import contextmanager

from handrail.core.settings import load_settings
from handrail.tools.workspace import Workspace
from handrail.web.server import WebServer


@contextmanager
def serving(root, **settings):
    with WebServer(Workspace(root), load_settings(**settings)) as server:
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            yield server
        finally:
            server.stop()
            thread.join()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium")
    assert program, "These tests drive Chromium. On Debian: apt-get install chromium"
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser
