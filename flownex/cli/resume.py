"""`flownex resume`: take up a task that was paused, failed or cancelled."""

import argparse
from uuid import UUID

from flownex.cli.caps import add_cap_arguments, limits_from
from flownex.cli.files import LOCAL_TENANT
from flownex.cli.finish import add_output_arguments, check_output, finish
from graphs.control import resume_task
from graphs.models import TaskGraph
from graphs.states import TaskStatus
from tenants.members import check_not_suspended
from tenants.models import Tenant
from tenants.refusal import Refusal
from tenants.scope import tenant_scope


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task_id", type=UUID, metavar="TASK_ID")
    parser.add_argument("--tenant", default=LOCAL_TENANT, metavar="CODE", help="default: %(default)s")
    add_cap_arguments(parser)
    add_output_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    check_output(arguments)
    tenant = Tenant.objects.filter(code=arguments.tenant.strip().lower()).first()
    if tenant is None:
        raise Refusal(f"There is no tenant “{arguments.tenant}”.")
    check_not_suspended(tenant)
    with tenant_scope(tenant.pk):
        task = TaskGraph.objects.filter(pk=arguments.task_id).first()
        if task is None:
            raise Refusal(f"The tenant “{tenant.code}” has no task {arguments.task_id}.")
        if task.status != TaskStatus.COMPLETED:
            resume_task(task=task, actor=None, limits=limits_from(arguments), reserved=True)
        finish(task, arguments)
