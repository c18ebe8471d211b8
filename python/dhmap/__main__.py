"""`python -m dhmap` is the `dhmap` command."""

import signal
import sys

from . import _native

# Python catches or ignores these, which would keep Ctrl-C and a closed pipe from ending a command.
for number in signal.SIGINT, signal.SIGPIPE, signal.SIGXFSZ:
    if number != signal.SIGINT or signal.getsignal(number) is signal.default_int_handler:
        signal.signal(number, signal.SIG_DFL)
sys.exit(_native.command(words=("dhmap", *sys.argv[1:])))
