"""Start `flownex` as a fork of a process that has done its imports, which take seconds each time.

The command is still a process of its own, with its own environment, settings, output and signals.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["tests.support.preloaded"])


class Fork:
    """As much of `subprocess.Popen` as the tests use. `stdout` and `stderr` are paths."""

    def __init__(self, words, *, env, cwd, stdout, stderr):
        self._process = _context.Process(target=_become_command, args=(words, env, cwd, stdout, stderr))
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired("flownex", timeout)
        return self.poll()

    def send_signal(self, sent):
        if self.poll() is None:
            os.kill(self.pid, sent)

    def kill(self):
        self._process.kill()


def _become_command(words, environment, folder, stdout, stderr):
    from flownex.cli import main

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    for descriptor, path in enumerate((stdout, stderr), 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND), descriptor)
    sys.stdout, sys.stderr = os.fdopen(1, "w", closefd=False), os.fdopen(2, "w", 1, closefd=False)
    _forget_settings()
    sys.exit(main(words))


def _forget_settings():
    from django.conf import settings
    from django.db import connections
    from django.utils.functional import empty

    for name in [name for name in sys.modules if name.startswith("flownex.settings")]:
        del sys.modules[name]
    settings._wrapped = empty
    del connections["default"], connections.settings
    connections._settings = None
