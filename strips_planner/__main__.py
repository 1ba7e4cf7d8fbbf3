"""`python -m strips_planner`."""

import sys

from strips_planner.cli.main import main

sys.exit(main())
