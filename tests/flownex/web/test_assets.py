import re

from django.conf import settings


def test_templates_and_stylesheets_name_every_static_file_and_no_other():
    [static], [templates] = settings.STATICFILES_DIRS, settings.TEMPLATES[0]["DIRS"]
    named = {
        name
        for file in (*templates.rglob("*.html"), *static.glob("css/*.css"))
        for name in re.findall(r"""(?:\{% static '|url\("\.\./)([^'"]+)""", file.read_text("utf-8"))
    }

    assert named == {file.relative_to(static).as_posix() for file in static.rglob("*.*")}
