"""`python -m flownex` is the `flownex` command."""

import sys

from flownex.cli import main

sys.exit(main())
