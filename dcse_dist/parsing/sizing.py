"""How many local workers can each hold a parser."""

import subprocess
import sys

from dcse_dist.parsing.models import ParserOptions
from dcse_dist.runtime.executor.connection import workers_that_fit

_SEES_GPU = "import sys, torch; sys.exit(not torch.cuda.is_available())"


def parser_workers(options: ParserOptions) -> int:
    """stanza takes the first GPU that it sees, so several workers would each load their models into that one."""
    if options.parser == "stanza":
        # In a process of its own, as the coordinator has no other use for torch's gigabyte.
        asked = subprocess.run([sys.executable, "-P", "-c", _SEES_GPU], capture_output=True, stdin=subprocess.DEVNULL)
        if asked.returncode == 0:
            return 1
    return workers_that_fit(options.needs.gibibytes)
