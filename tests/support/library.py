"""Put documents into a collection the way an upload does. Call with a tenant in scope."""

import io

from knowledge.documents import add_upload, create_collection
from knowledge.ingest import read_version


def upload(name, content, collection=None):
    """A version that is stored and not yet read."""
    data = content.encode() if isinstance(content, str) else content
    collection = collection or create_collection(name="Library")
    [version] = add_upload(collection=collection, name=name, stream=io.BytesIO(data))
    return version


def read_documents(files):
    """The ids of versions read from a mapping of names to contents."""
    collection = create_collection(name="Library")
    return [read_version(upload(name, content, collection).pk).pk for name, content in files.items()]
