"""Starts each program of the browser under `supervisor.py`. The event loop is the only hook that playwright leaves."""

import asyncio
import os
import shutil
import signal
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_SUPERVISOR = (sys.executable, "-I", "-S", str(Path(__file__).with_name("supervisor.py")))

if sys.platform == "win32":
    _EventLoop = asyncio.ProactorEventLoop  # the other kind cannot start a program there
else:
    _EventLoop = asyncio.SelectorEventLoop


@dataclass(frozen=True, slots=True)
class _Program:
    supervisor: asyncio.SubprocessTransport
    command: list[str]
    folder: str

    @property
    def is_running(self) -> bool:
        return self.supervisor.get_returncode() is None


class SupervisingLoop(_EventLoop):
    """An event loop whose subprocesses are supervised on Linux. Sending SIGTERM to a supervisor ends its program."""

    def __init__(self) -> None:
        super().__init__()
        self._programs: list[_Program] = []

    async def subprocess_exec(self, protocol_factory: Any, *words: Any, **options: Any) -> Any:
        if sys.platform != "linux":
            return await super().subprocess_exec(protocol_factory, *words, **options)
        command, folder = list(map(str, words)), tempfile.mkdtemp(prefix="sitegauge-")
        environment = options.get("env") or os.environ
        options["env"] = {**environment, "TMPDIR": folder, "SITEGAUGE_SUPERVISED_COMMAND": "\n".join(command)}
        try:
            # In a session of its own, it survives a signal that goes to our whole process group.
            supervisor, protocol = await super().subprocess_exec(
                protocol_factory, *_SUPERVISOR, str(os.getpid()), start_new_session=True, **options
            )
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        self._forget_ended()
        self._programs.append(_Program(supervisor, command, folder))
        return supervisor, protocol

    def temporary_folder_of(self, argument: str) -> str | None:
        """Returns the temporary folder of the latest program that was started with this argument."""
        return next((program.folder for program in reversed(self._programs) if argument in program.command), None)

    async def end_programs(self) -> None:
        while self._programs:
            for program in self._programs:
                if program.is_running:
                    with suppress(ProcessLookupError):
                        os.kill(program.supervisor.get_pid(), signal.SIGTERM)
            await asyncio.sleep(0.005)
            self._forget_ended()

    def _forget_ended(self) -> None:
        for program in [program for program in self._programs if not program.is_running]:
            shutil.rmtree(program.folder, ignore_errors=True)  # in case its supervisor was killed
            self._programs.remove(program)
