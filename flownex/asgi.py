"""The ASGI application: static files, pages and the API, and the pages' sockets."""

import os

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "flownex.settings")

application = get_asgi_application()
