"""The engine for full Python, on Linux: empty namespaces, read-only libraries, and a system-call filter."""

import errno
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO

from agents.scripts.jobs import MOST_OUTPUT, PRELUDE, Ending, Inputs, Job

_INSIDE = Path(__file__).with_name("inside.py")
_PACKAGES = "/packages"
_ENVIRONMENT = {
    "PYTHONPATH": _PACKAGES,
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
_BARRED = (
    # The memory cap is one process's. These would make another, or hold memory outside of it.
    *("clone", "clone3", "fork", "vfork", "memfd_create", "memfd_secret"),
    *("shmget", "msgget", "semget", "mq_open", "io_uring_setup", "inotify_init", "inotify_init1"),
    # Namespaces cover neither every kind of socket nor the kernel's keyrings.
    *("socket", "socketpair", "keyctl", "add_key", "request_key"),
    *("ptrace", "process_vm_writev", "bpf", "perf_event_open", "userfaultfd", "unshare", "setns", "mount"),
)
_MOST_BYTES = 6 * MOST_OUTPUT + 10_000  # JSON may escape every character


def run(job: Job, inputs: Inputs) -> Ending:
    given = {"prelude": PRELUDE, "script": job.script, "most_output": MOST_OUTPUT, **dict(inputs)}
    late = threading.Event()
    with tempfile.TemporaryFile() as rules:
        _write_filter(rules)
        with subprocess.Popen(
            _command(job, rules.fileno()),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pass_fds=[rules.fileno()],
            env=_ENVIRONMENT,
        ) as process:
            assert process.stdin and process.stdout

            def stop() -> None:
                late.set()
                process.kill()

            timer = threading.Timer(job.seconds, stop)
            timer.start()
            try:
                with suppress(BrokenPipeError), process.stdin:
                    process.stdin.write(json.dumps(given).encode())
                reply = process.stdout.read(_MOST_BYTES)
            finally:
                timer.cancel()
                process.kill()
    if late.is_set():
        return Ending(exception="TimeoutError")
    if len(reply) == _MOST_BYTES:
        return Ending(exception="TooMuchOutput")
    if not reply:
        return Ending(exception="SystemError", error="The script ended its own process, or crashed it.")
    return Ending.model_validate(json.loads(reply))


def _write_filter(file: IO[bytes]) -> None:
    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for call in _BARRED:
        rules.add_rule(pyseccomp.ERRNO(errno.EPERM), call)
    rules.export_bpf(file)
    file.seek(0)


def _command(job: Job, rules: int) -> list[str]:
    python = os.path.realpath(sys.executable)
    command = [shutil.which("bwrap", path=f"/usr/local/bin:{os.defpath}") or "/usr/bin/bwrap"]
    command += ["--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    command += ["--uid", "65534", "--gid", "65534", "--hostname", "script", "--seccomp", str(rules)]
    for shown in ("/usr/lib", "/usr/lib64", "/lib", "/lib64", f"{sys.base_prefix}/lib", python):
        command += ["--ro-bind-try", shown, shown]
    # Installed packages may hold anything, FlowNex's own settings included.
    for installed in Path(sysconfig.get_path("stdlib")).glob("*-packages"):
        command += ["--tmpfs", str(installed), "--remount-ro", str(installed)]
    if (numpy := importlib.util.find_spec("numpy")) and numpy.origin:
        for name in ("numpy", "numpy.libs"):
            command += ["--ro-bind-try", str(Path(numpy.origin).parents[1] / name), f"{_PACKAGES}/{name}"]
    command += ["--ro-bind", str(_INSIDE), "/inside.py", "--remount-ro", "/", "--chdir", "/"]
    return [*command, python, "-S", "-B", "-P", "/inside.py", str(job.memory_mb)]
