"""The ASGI application: static files, pages and the API, and the pages' sockets."""

import os

from channels.routing import ProtocolTypeRouter
from django.conf import settings
from django.core.asgi import get_asgi_application
from servestatic import ServeStaticASGI

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "flownex.settings")
_django = get_asgi_application()

from flownex.web.live.sockets import sockets  # noqa: E402  (it needs the models, which are loaded only now)

application = ProtocolTypeRouter(
    {
        "http": ServeStaticASGI(_django, root=settings.STATICFILES_DIRS[0], prefix=settings.STATIC_URL),
        "websocket": sockets,
    }
)
