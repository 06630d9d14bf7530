"""The reader's language: the one that they chose with the switch, or else their browser's."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.middleware.locale import LocaleMiddleware
from django.utils import translation
from django.views import i18n
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from tenants.models import User


class PageLanguage(LocaleMiddleware):
    """Programs read the API, so it answers in English whatever they send."""

    def process_request(self, request: HttpRequest) -> None:
        if request.path_info.startswith("/api/"):
            translation.activate(settings.LANGUAGE_CODE)
        else:
            super().process_request(request)

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        response = super().process_response(request, response)
        translation.deactivate()  # or it would hold for whatever this thread does next
        return response


def socket_language(query: QueryDict) -> str:
    """A socket's address names its page's language, which another tab's switch does not change."""
    named = query.get("language", "")
    return named if named in dict(settings.LANGUAGES) else settings.LANGUAGE_CODE


def write_to_in(user: User, language: str) -> None:
    """Emails follow the language in which the person last signed in, or to which they switched."""
    User.objects.filter(pk=user.pk).update(language=language)


@never_cache
@require_POST
def switch(request: HttpRequest) -> HttpResponse:
    language = request.POST.get("language", "")
    if language not in dict(settings.LANGUAGES):
        return HttpResponse(status=400)
    if isinstance(request.user, User):
        write_to_in(request.user, language)
    return i18n.set_language(request)
