"""Django settings, read from the environment, one module a topic. `docs/settings.md` describes each."""

from flownex.settings.accounts import *
from flownex.settings.base import *
from flownex.settings.cluster import *
from flownex.settings.email import *
from flownex.settings.exports import *
from flownex.settings.limits import *
from flownex.settings.models import *
from flownex.settings.monitoring import *
from flownex.settings.network import *
from flownex.settings.pages import *
from flownex.settings.scripts import *
from flownex.settings.storage import *
from flownex.settings.web import *
