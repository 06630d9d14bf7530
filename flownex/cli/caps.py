"""A task's budget on the command line, for `run` and `resume`."""

import argparse
from functools import partial

from pydantic import ValidationError

from flownex.cli.terminal import tell
from graphs.limits.budgets import Limits
from graphs.limits.estimates import Estimate
from graphs.models import TaskGraph

_CAPS = {"max_tokens": "tokens", "max_cost": "cost, by the tenant's prices", "max_seconds": "working time"}


def add_cap_arguments(parser: argparse.ArgumentParser) -> None:
    for name, what in _CAPS.items():
        flag = "--" + name.replace("_", "-")
        parser.add_argument(flag, type=partial(_cap, name), metavar="N", help=f"pause at this much in {what}")


def limits_from(arguments: argparse.Namespace) -> Limits:
    given = {name: value for name in _CAPS if (value := getattr(arguments, name)) is not None}
    return Limits(**given)


def tell_estimate(task: TaskGraph) -> None:
    if task.estimate:
        estimate = Estimate.model_validate(task.estimate)
        cost = "" if estimate.cost is None else f", costing about {estimate.cost:,.2f}"
        tell(
            f"Estimate: {estimate.tokens:,} tokens ({estimate.verification_tokens:,} for verification),"
            f" {estimate.model_calls} model calls and {estimate.seconds:,} s of working time{cost}."
        )


def _cap(name: str, text: str) -> object:
    try:
        return getattr(Limits.model_validate({name: text}), name)
    except ValidationError as error:
        raise argparse.ArgumentTypeError(error.errors()[0]["msg"]) from None
