"""The browser's event loop, which starts each program under a keeper. Playwright has no other place to hook in."""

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

_KEEPER = (sys.executable, "-I", "-S", str(Path(__file__).with_name("keeper.py")))


@dataclass(frozen=True, slots=True)
class _Program:
    keeper: asyncio.SubprocessTransport
    command: list[str]
    folder: str

    @property
    def is_running(self) -> bool:
        return self.keeper.get_returncode() is None


class KeepingLoop(asyncio.SelectorEventLoop):
    """To end a program, send SIGTERM to the process that stands for it."""

    def __init__(self) -> None:
        super().__init__()
        self._programs: list[_Program] = []

    async def subprocess_exec(self, protocol_factory: Any, *words: Any, **options: Any) -> Any:
        if sys.platform != "linux":
            return await super().subprocess_exec(protocol_factory, *words, **options)
        command, folder = list(map(str, words)), tempfile.mkdtemp(prefix="sitegauge-")
        environment = options.get("env") or os.environ
        options["env"] = {**environment, "TMPDIR": folder, "SITEGAUGE_KEPT_COMMAND": "\n".join(command)}
        try:
            # In a session of its own, it survives a signal that goes to our whole process group.
            keeper, protocol = await super().subprocess_exec(
                protocol_factory, *_KEEPER, str(os.getpid()), start_new_session=True, **options
            )
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        self._forget_ended()
        self._programs.append(_Program(keeper, command, folder))
        return keeper, protocol

    def temporary_folder_of(self, argument: str) -> str | None:
        """Of the latest program that was started with this argument."""
        return next((program.folder for program in reversed(self._programs) if argument in program.command), None)

    async def end_programs(self) -> None:
        while self._programs:
            for program in self._programs:
                if program.is_running:
                    with suppress(ProcessLookupError):
                        os.kill(program.keeper.get_pid(), signal.SIGTERM)
            await asyncio.sleep(0.005)
            self._forget_ended()

    def _forget_ended(self) -> None:
        for program in [program for program in self._programs if not program.is_running]:
            shutil.rmtree(program.folder, ignore_errors=True)  # in case its keeper was killed
            self._programs.remove(program)
