"""The portable engine: an interpreter for a subset of Python that has no files, network or processes."""

from importlib import metadata

from agents.scripts.jobs import MOST_OUTPUT, PRELUDE, Ending, Inputs, Job


def run(job: Job, inputs: Inputs) -> Ending:
    import pydantic_monty as monty

    printed = monty.CollectString(max_bytes=MOST_OUTPUT)
    limits = monty.ResourceLimits(max_feed_duration_secs=job.seconds, max_memory=job.memory_mb << 20)
    try:
        with (
            monty.Monty(binary_path=_program(), max_processes=1, request_timeout=job.seconds + 5) as pool,
            pool.checkout(script_name="script.py", limits=limits, os_policy={"sleep": "zero"}) as session,
        ):
            session.feed_run(PRELUDE, inputs=dict(inputs))
            session.feed_run(job.script, print_callback=printed)
            result, written = session.feed_run("(result, written)")
    except (monty.MontyRuntimeError, monty.MontySyntaxError) as error:
        name = type(error.exception()).__name__
        if name == "MemoryError" and f" {MOST_OUTPUT} bytes" in str(error):  # the collector's own limit
            name = "TooMuchOutput"
        return Ending(printed=printed.output, exception=name, error=error.display())
    except monty.MontyCrashedError as crash:
        return Ending(exception="TimeoutError" if crash.timed_out else "MemoryError")
    except monty.MontyError as error:
        return Ending(exception="TypeError", error=str(error))
    return Ending(result=result, written=written, printed=printed.output)


def _program() -> str:
    """The pinned one, wherever it was installed, and not some other that the PATH leads to."""
    return next(
        str(file.locate()) for file in metadata.files("pydantic-monty-runtime") or () if file.stem == "monty"
    )
