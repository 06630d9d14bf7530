"""`flownex adduser`: a member, with an API key or a link that sets a password."""

import argparse

from django.conf import settings
from django.db import transaction

from flownex.cli.terminal import tell
from flownex.web.accounts.setup import password_link, reset_two_factor
from tenants.keys import create_api_key
from tenants.members import add_member, ensure_tenant
from tenants.models import Role


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("email", metavar="EMAIL")
    parser.add_argument("--tenant", required=True, metavar="CODE", help="made if it is new")
    parser.add_argument("--role", required=True, choices=Role.values, type=str.lower)
    parser.add_argument("--api-key", action="store_true", help="print a new API key, and nothing else")
    parser.add_argument("--reset-two-factor", action="store_true", help="switch their second factor off")
    parser.add_argument(
        "--url",
        default=settings.FLOWNEX_PUBLIC_URL or "http://127.0.0.1:8000",
        help="the server's address in the link (default: %(default)s)",
    )


def run(arguments: argparse.Namespace) -> None:
    with transaction.atomic():
        tenant = ensure_tenant(code=arguments.tenant)
        member = add_member(tenant=tenant, email=arguments.email, role=arguments.role)
    if arguments.reset_two_factor:
        reset_two_factor(user=member.user)
    if arguments.api_key:
        print(create_api_key(member=member))
    else:
        tell(f"{member.user.email} is in {tenant.code} as {member.role}. This link sets their password:")
        print(password_link(member.user, arguments.url.rstrip("/")))
