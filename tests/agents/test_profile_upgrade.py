from importlib import import_module

from django.apps import apps

from agents.models import Profile


def test_an_old_profile_gets_its_roles_new_tools_unless_it_was_narrowed(scoped):
    copied = ["list_sources", "sql", "read_file", "write_file"]
    for name, tools in {"usual": copied, "narrowed": ["sql"]}.items():
        Profile.objects.create(name=name, role="executor", max_steps=40, tools=tools)
    import_module("agents.migrations.0003_profiles_follow_their_roles").follow_roles(apps, None)
    assert dict(Profile.objects.values_list("name", "tools")) == {"usual": None, "narrowed": ["sql"]}
