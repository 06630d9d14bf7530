"""Why a call to another server was not made, or was cut off."""

import httpx2
from django.utils.translation import gettext_lazy as _

from tenants.refusal import Refusal


class NoConnection(Refusal, httpx2.ConnectError):
    """Whoever handles a failed connection handles this too, and may show its message as it is.

    The message is worded only when it is asked for, as the process that fetches pages has no settings.
    """

    wording: object
    lasting = True  # it takes a person to mend it

    def __init__(self, **details: str) -> None:
        super().__init__(type(self).__name__)
        self.details = details

    def __str__(self) -> str:
        return str(self.wording) % self.details


class PrivateAddress(NoConnection):
    wording = _(
        "%(host)s is on a private network. To allow it, the operator adds %(host)s:%(port)s to "
        "FLOWNEX_PRIVATE_HOSTS and restarts FlowNex."
    )


class UnknownName(NoConnection):
    wording = _(
        "%(host)s cannot be resolved here, so its address cannot be checked. "
        "The operator can leave it to the proxy in FLOWNEX_PROXY_HOSTS."
    )
    lasting = False


class Untrusted(NoConnection):
    wording = _(
        "The certificate of %(host)s is not trusted: %(cause)s. "
        "The operator can name a private authority in SSL_CERT_FILE."
    )


class NotHttps(NoConnection):
    wording = _("%(host)s does not speak HTTPS on that port. Try http:// in the address.")


class BadAuthorities(NoConnection):
    wording = _("SSL_CERT_FILE names no readable file of PEM certificates.")


class BadProxy(NoConnection):
    wording = _("%(variable)s must look like http://proxy.example.com:3128.")


class ProxyDown(NoConnection):
    wording = _("The outbound proxy cannot be reached.")
    lasting = False


class ProxyRefused(NoConnection):
    wording = _("The outbound proxy did not connect to %(host)s (HTTP %(status)s).")

    def __init__(self, *, host: str, status: str) -> None:
        super().__init__(host=host, status=status)
        self.lasting = status.startswith("4")


class TooLarge(httpx2.DecodingError):
    """The reply ran past the cap."""
