"""The five calls to Feishu's open platform. Any `code` but 0 is a failure, whatever the HTTP status."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

import httpx2
from django.utils.translation import gettext_lazy as _

from tenants.outbound.clients import http_client
from tenants.outbound.errors import NoConnection
from tenants.refusal import Refusal

TRIES, LONGEST_WAIT = 3, 10
_BUSY, _STALE_TOKEN = (99991400, 1061045), (99991661, 99991663)
_CAUSES = {
    99991400: _("The app has made too many calls. Try again in a minute."),
    99991543: _("The app’s id or secret is wrong. An admin can correct them in Settings."),
    99991662: _("The app is disabled."),
    99991672: _("The app lacks a permission. The Feishu page in Settings lists those that it needs."),
    1069908: _("The folder does not exist, or is not shared with the app."),
    1069909: _("The report is too large."),
    1063001: _("Feishu knows nobody with your email address."),
    1063002: _("The app may not share this document."),
    1063003: _("Your account is not visible to the app, or a policy bars sharing."),
}


class Refused(Refusal):
    """Feishu did nothing: it said no, or was never reached."""


class NoAnswer(Refusal):
    """Feishu may or may not have done it."""


class Feishu:
    def __init__(self, http: httpx2.Client, app_id: str, secret: str) -> None:
        self._http, self._app = http, {"app_id": app_id, "app_secret": secret}

    def sign_in(self) -> None:
        self._http.headers.pop("Authorization", None)
        reply = self._call("POST", "auth/v3/tenant_access_token/internal", json=self._app)
        self._http.headers["Authorization"] = f"Bearer {_field(reply, 'tenant_access_token')}"

    def upload(self, name: str, markdown: bytes) -> str:
        form = {"file_name": name, "parent_type": "ccm_import_open", "size": str(len(markdown))}
        form["extra"] = json.dumps({"obj_type": "docx", "file_extension": "md"})
        reply = self._call("POST", "drive/v1/medias/upload_all", data=form, files={"file": (name, markdown)})
        return _field(reply.get("data"), "file_token")

    def start_import(self, file_token: str, *, title: str, folder: str) -> str:
        job = {"file_extension": "md", "file_token": file_token, "type": "docx", "file_name": title}
        point = {"mount_type": 1, "mount_key": folder}
        reply = self._call("POST", "drive/v1/import_tasks", json={**job, "point": point})
        return _field(reply.get("data"), "ticket")

    def import_result(self, ticket: str) -> dict[str, Any]:
        data = self._call("GET", f"drive/v1/import_tasks/{quote(ticket, safe='')}").get("data")
        if not (isinstance(data, dict) and isinstance(result := data.get("result"), dict)):
            raise _unreadable()
        return result

    def share(self, token: str, email: str) -> None:
        member = {"member_type": "email", "member_id": email, "perm": "full_access", "type": "user"}
        self._call("POST", f"drive/v1/permissions/{quote(token, safe='')}/members?type=docx", json=member)

    def _call(self, method: str, path: str, **request: Any) -> dict[str, Any]:
        """Only a call that Feishu has refused is made again."""
        for tries_left in reversed(range(TRIES)):
            reply, wait = self._send(method, path, request)
            if (code := reply["code"]) == 0:
                return reply
            if tries_left and code in _STALE_TOKEN and "Authorization" in self._http.headers:
                self.sign_in()
            elif tries_left and code in _BUSY and wait <= LONGEST_WAIT:
                time.sleep(wait)
            else:
                break
        cause = _CAUSES.get(code) or str(reply.get("msg", "")).replace(self._app["app_secret"], "…")[:200]
        raise Refused(_("Feishu refused (code %(code)d). %(cause)s") % {"code": code, "cause": cause})

    def _send(self, method: str, path: str, request: dict[str, Any]) -> tuple[dict[str, Any], int]:
        try:
            response = self._http.request(method, path, **request)
            reply = response.json()
        except NoConnection as error:
            raise Refused(str(error)) from None
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            message = _("Feishu could not be reached at %(host)s.")
            raise Refused(message % {"host": self._http.base_url.host}) from None
        except httpx2.HTTPError:
            raise NoAnswer(_("Feishu did not answer.")) from None
        except ValueError:
            raise _unreadable() from None
        if not (isinstance(reply, dict) and isinstance(reply.get("code"), int)):
            raise _unreadable()
        reset = response.headers.get("x-ogw-ratelimit-reset", "")
        return reply, int(reset) if reset.isdecimal() else 1


@contextmanager
def signed_in(*, address: str, app_id: str, secret: str) -> Iterator[Feishu]:
    with http_client(base_url=f"{address}/open-apis/", timeout=30) as http:
        feishu = Feishu(http, app_id, secret)
        feishu.sign_in()
        yield feishu


def _field(data: object, name: str) -> str:
    value = data.get(name) if isinstance(data, dict) else None
    if not (isinstance(value, str) and value and value.isascii() and value.isprintable()):
        raise _unreadable()
    return value


def _unreadable() -> NoAnswer:
    return NoAnswer(_("The answer was not one of Feishu’s. The address may be wrong, or the service down."))
