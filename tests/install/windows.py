"""`python windows.py PROGRAM ARGUMENT...` runs a command without what Windows lacks."""

import os
import signal
import sys
from importlib.metadata import entry_points
from types import SimpleNamespace

from fuzzy_core import installation

del sys.argv[0]
(program,) = entry_points(group="console_scripts", name=sys.argv[0])

# These are still this system's, so they load first, and see the true platform.
for name in ("asyncio", "psutil", "subprocess"):
    __import__(name)
installation.sys = SimpleNamespace(platform="win32", argv=sys.argv)
sys.modules.update(dict.fromkeys(["fcntl", "grp", "pwd", "resource", "termios"]))
for module, names in {
    os: "O_DIRECTORY O_NOFOLLOW O_NONBLOCK fork getuid pread sched_getaffinity sysconf",
    signal: "SIGALRM SIGHUP SIGKILL SIGPIPE",
}.items():
    for name in names.split():
        vars(module).pop(name, None)

sys.exit(program.load()())
