"""Runs inside bubblewrap, with only the standard library: set the caps, run one script, and report."""

import io
import json
import os
import resource
import sys
import traceback
from typing import Any


class TooMuchOutput(BaseException):
    pass


class _Printed(io.StringIO):
    def __init__(self, most: int) -> None:
        super().__init__()
        self._most = most

    def write(self, text: str) -> int:
        if self.tell() + len(text) > self._most:
            raise TooMuchOutput
        return super().write(text)


def _plain(value: Any) -> Any:
    """Of numpy's numbers and arrays, decimals, fractions and dates."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return float(value) if hasattr(value, "__float__") else str(value)


def main(memory_mb: int) -> None:
    caps = {resource.RLIMIT_AS: memory_mb << 20, resource.RLIMIT_NOFILE: 64, resource.RLIMIT_CORE: 0}
    for kind, most in caps.items():
        resource.setrlimit(kind, (most, most))
    reply, printed = os.fdopen(os.dup(1), "w"), _Printed(0)
    os.dup2(2, 1)
    names: dict[str, Any] = {"__name__": "__main__"}
    try:
        given = json.load(sys.stdin)
        sys.stdout = sys.stderr = printed = _Printed(given["most_output"])
        names |= {"tables": given["tables"], "files": given["files"]}
        exec(given["prelude"], names)
        exec(compile(given["script"], "script.py", "exec"), names)
        ending = {"result": names["result"], "written": names["written"], "printed": printed.getvalue()}
        text = json.dumps(ending, default=_plain)
    except BaseException as error:
        names.clear()
        lines = [
            frame.lineno
            for frame in traceback.extract_tb(error.__traceback__)
            if frame.filename == "script.py"
        ]
        said = "".join(traceback.format_exception_only(error)).strip()
        failure = {
            "exception": next(
                (k.__name__ for k in (MemoryError, OSError) if isinstance(error, k)), type(error).__name__
            ),
            "error": f"Line {lines[-1]}: {said}" if lines else said,
        }
        text = json.dumps(failure | {"printed": printed.getvalue()})
    reply.write(text)
    reply.flush()
    os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]))
