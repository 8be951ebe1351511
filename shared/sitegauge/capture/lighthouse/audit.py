"""Audits one page with Lighthouse, in a browser of its own behind the guard proxy."""

import asyncio
import json
import os
import socket
from dataclasses import replace
from pathlib import Path

import playwright

from sitegauge.capture.browser.chromium import Chromium
from sitegauge.capture.browser.launch import confined_environment
from sitegauge.capture.browser.proxy import GuardProxy, refusals
from sitegauge.capture.browser.visitor import browser_faults
from sitegauge.capture.load import load_page
from sitegauge.capture.plan import Plan
from sitegauge.capture.served import load_served
from sitegauge.model.capture import Gap, Need
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.page.page import Page

_SHARE_FOR_LOADING = 0.45
_NODE = "node.exe" if os.name == "nt" else "node"


def lighthouse_module(folder: Path) -> Path:
    return folder / "node_modules/lighthouse/core/index.js"


def load_audited(chromium: Chromium, folder: Path, plan: Plan) -> Page:
    if not lighthouse_module(folder).is_file():
        raise Failure(ErrorCode.BROWSER_UNAVAILABLE, "Lighthouse is not installed. Run `sitegauge install lighthouse`")
    # Lighthouse takes half a minute to give up on a page that does not load, so a plain request goes first.
    page = load_page(load_served, plan)
    if not page.capture.failure:
        report, gaps = chromium.run(_audit(chromium, lighthouse_module(folder), plan))
        page.capture = replace(page.capture, source="rendered", lighthouse=report, gaps=gaps)
    return page


async def _audit(chromium: Chromium, module: Path, plan: Plan) -> tuple[bytes, tuple[Gap, ...]]:
    port = _free_port()
    async with (
        browser_faults(plan, "audited"),
        GuardProxy(plan.policy) as proxy,
        chromium.separate_browser(f"--proxy-server=socks5://127.0.0.1:{proxy.port}", f"--remote-debugging-port={port}"),
    ):
        load_within = plan.deadline.remaining * _SHARE_FOR_LOADING
        job = {
            "module": str(module.absolute()),
            "url": plan.url,
            "port": port,
            "loadWithinMs": round(load_within * 1000),
        }
        report = await _run_node(json.dumps(job).encode())
        return report, tuple(Gap(Need.LIGHTHOUSE, reason) for reason in refusals(proxy.routes))


async def _run_node(job: bytes) -> bytes:
    pipe = asyncio.subprocess.PIPE
    node = os.environ.get("PLAYWRIGHT_NODEJS_PATH") or Path(playwright.__file__).parent / "driver" / _NODE
    process = await asyncio.create_subprocess_exec(
        node, Path(__file__).with_name("run.mjs"), stdin=pipe, stdout=pipe, stderr=pipe, env=confined_environment()
    )
    try:
        report, log = await process.communicate(job)
    finally:
        if process.returncode is None:
            process.terminate()
    if process.returncode:
        errors = [line for line in log.decode(errors="replace").splitlines() if "Error" in line]
        cause = errors[-1].strip()[:300] if errors else f"exit status {process.returncode}"
        raise Failure(ErrorCode.BROWSER_CRASH, f"Lighthouse failed: {cause}")
    return report


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port: int = listener.getsockname()[1]
        return port
