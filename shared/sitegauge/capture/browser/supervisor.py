"""Runs one program, then ends and collects every process that it left, and removes its temporary folder.

Chromium's helpers outlive it, and process 1 of a container may never collect them. This is a script of its own, so
that it does its work even after sitegauge was killed. It starts with every browser, so it imports little and late.
"""

import ctypes
import os
import sys
import time

assert sys.platform == "linux"

_SET_PARENT_DEATH_SIGNAL, _SET_CHILD_SUBREAPER = 1, 36  # see prctl(2)
_SIGKILL, _SIGTERM = 9, 15


def main() -> int:
    # The command is not among our arguments, or whoever kills it by name would hit us too.
    command = os.environ.pop("SITEGAUGE_SUPERVISED_COMMAND").split("\n")
    system = ctypes.CDLL(None)
    system.prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    system.signal(_SIGTERM, ctypes.c_void_p(1))  # ignored until there is a handler; it is sent again
    program = os.posix_spawnp(command[0], command, os.environ, setsigdef=[_SIGTERM])
    os.closerange(0, 2)  # so that the pipes close when the program ends

    import shutil
    import signal
    from contextlib import suppress

    def end_program(*_: object) -> None:
        with suppress(ProcessLookupError):
            os.kill(program, _SIGKILL)

    signal.signal(_SIGTERM, end_program)
    system.prctl(_SET_PARENT_DEATH_SIGNAL, _SIGTERM, 0, 0, 0)
    if os.getppid() != int(sys.argv[1]):  # it has died already
        end_program()
    ended, status = os.wait()
    while ended != program:
        ended, status = os.wait()
    signal.signal(_SIGTERM, signal.SIG_IGN)
    with suppress(ChildProcessError):  # none is left
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                _kill_children()
                time.sleep(0.002)
    shutil.rmtree(os.environ["TMPDIR"], ignore_errors=True)
    return os.waitstatus_to_exitcode(status)


def _kill_children() -> None:
    """Kills this process's children, whose own children then become ours."""
    for process in map(int, filter(str.isdecimal, os.listdir("/proc"))):  # noqa: PTH208 - pathlib is slow to import
        try:
            if os.waitpid(process, os.WNOHANG)[0] == 0:
                os.kill(process, _SIGKILL)
        except ChildProcessError:
            continue  # it is not ours


if __name__ == "__main__":
    sys.exit(main())
