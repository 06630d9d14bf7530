"""What the request handlers of the tests' scripted servers share."""

from http.server import BaseHTTPRequestHandler

from django.conf import settings
from django.db import connections


class QuietHandler(BaseHTTPRequestHandler):
    def finish(self):
        super().finish()
        if settings.configured:
            connections.close_all()  # a test's script may have used the database in this thread

    def log_message(self, *arguments):
        pass
