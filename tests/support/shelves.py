"""Members, and collections of the Library that have been read. Call with a tenant in scope."""

import threading

from graphs.sharing import share_collection
from knowledge.background import take_turn
from knowledge.documents import create_collection
from knowledge.models import Audience
from tenants.members import add_member
from tests.support.library import upload


def join(tenant, name, role="analyst"):
    return add_member(tenant=tenant, email=f"{name}@example.com", role=role)


def shelve(owner, files, *, audience="private", members=(), name="Harbour files"):
    collection = create_collection(name=name, owner=owner)
    for file, content in files.items():
        upload(file, content, collection)
    share_collection(collection=collection, audience=Audience(audience), members=members, actor=owner)
    tend()
    return collection


def tend():
    """Do what a worker would do in the background, until nothing is due."""
    while take_turn(threading.Event()):
        pass
