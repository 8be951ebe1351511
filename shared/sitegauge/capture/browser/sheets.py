"""Reads a tab's style sheets. DevTools sees those that a script cannot: cross-origin, adopted and shadow-root ones."""

import asyncio
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from sitegauge.capture.browser.devtools import DevTools, Event
from sitegauge.capture.failures import too_large
from sitegauge.capture.limits import MAX_RESOURCE_BYTES, MAX_SHEETS
from sitegauge.model.capture import Gap, Need, StyleSheet
from sitegauge.model.target import without_credentials
from sitegauge.page.urls import is_web_url, without_fragment

_MAX_INLINE_SHEETS = 5_000
_LIVE_RULES = Path(__file__).with_name("live_rules.js").read_text(encoding="utf-8")


class Sheets:
    def __init__(self, devtools: DevTools, *, track_usage: bool) -> None:
        self.gaps: list[Gap] = []
        self._devtools = devtools
        self._track_usage = track_usage
        self._headers: dict[str, Event] = {}
        self._used: dict[str, set[tuple[int, int]]] = defaultdict(set)
        self._changed_ids: set[str] = set()
        devtools.on("CSS.styleSheetAdded", self._added)
        devtools.on("CSS.styleSheetChanged", self._changed)
        devtools.on("CSS.styleSheetRemoved", self._removed)
        devtools.on("Page.frameNavigated", self._navigated)

    async def start(self) -> None:
        """Must run before navigating, or DevTools would request every sheet again."""
        await asyncio.gather(self._devtools.send("DOM.enable"), self._devtools.send("CSS.enable"))
        if self._track_usage:
            await self._devtools.send("CSS.startRuleUsageTracking")

    async def read(self, final_urls: dict[str, str]) -> tuple[StyleSheet, ...]:
        """Returns the sheets. `final_urls` maps each URL that gave a usable one to where its redirects ended."""
        if self._changed_ids:
            await self._refresh_texts()
        used = await self._usage()
        files: dict[str, list[Event]] = defaultdict(list)
        others = []
        for header in self._headers.values():
            url = without_credentials(without_fragment(header["sourceURL"]))
            if not is_web_url(url) or header["isInline"] or header["isConstructed"] or header.get("hasSourceURL"):
                others.append(header)
            elif url in final_urls:
                files[final_urls[url]].append(header)
        if len(files) > MAX_SHEETS or len(others) > _MAX_INLINE_SHEETS:
            reason = f"Style sheets beyond the first {MAX_SHEETS} files and {_MAX_INLINE_SHEETS:,} inline ones"
            self.gaps.append(Gap(Need.STYLES, reason))
        sheets = await asyncio.gather(
            *(self._read(files[url], url, used) for url in sorted(files)[:MAX_SHEETS]),
            *(self._read([header], None, used) for header in others[:_MAX_INLINE_SHEETS]),
        )
        return tuple(sheet for sheet in sheets if sheet)

    async def _read(
        self, copies: list[Event], url: str | None, used: dict[str, set[tuple[int, int]]] | None
    ) -> StyleSheet | None:
        """A file that is linked twice is one sheet, and a rule of it is used if either copy's is."""
        header = copies[0]
        if header["length"] > MAX_RESOURCE_BYTES:
            self.gaps.append(Gap(Need.STYLES, too_large(url or "An inline sheet", MAX_RESOURCE_BYTES).message))
            return None
        answer = await self._devtools.attempt("CSS.getStyleSheetText", styleSheetId=header["styleSheetId"])
        if answer is None and header["styleSheetId"] in self._headers:
            self.gaps.append(Gap.of_resource(Need.STYLES, url or "in the page", "the browser did not keep it"))
        if answer is None or not (url or answer["text"].strip()):
            return None
        ranges = (
            None if used is None else tuple(sorted({span for copy in copies for span in used[copy["styleSheetId"]]}))
        )
        if header["isConstructed"]:
            return StyleSheet(answer["text"], "constructed", used=ranges)
        sheet = StyleSheet(answer["text"], "file" if url else "inline", url, ranges)
        changed = next((copy for copy in copies if copy["styleSheetId"] in self._changed_ids), None)
        return await self._as_scripts_left_it(sheet, changed) if changed else sheet

    async def _as_scripts_left_it(self, sheet: StyleSheet, header: Event) -> StyleSheet:
        """Corrects DevTools' text, which lacks the rules that scripts inserted and has those they deleted."""
        attempt = self._devtools.attempt
        world = await attempt("Page.createIsolatedWorld", frameId=self._devtools.main_frame, worldName="sheets")
        context = world and world["executionContextId"]
        if "ownerNode" in header:
            owner = await attempt("DOM.resolveNode", backendNodeId=header["ownerNode"], executionContextId=context)
        else:
            owner = await attempt("Runtime.evaluate", expression="document", contextId=context)
        answer = owner and await attempt(
            "Runtime.callFunctionOn",
            functionDeclaration=_LIVE_RULES,
            objectId=(owner.get("object") or owner["result"])["objectId"],
            arguments=[
                {"value": value} for value in (sheet.text, list(map(list, sheet.used or ())), header["sourceURL"])
            ],
            returnByValue=True,
        )
        live = answer["result"].get("value") if answer else None
        if not live:
            return sheet
        used = None if sheet.used is None else tuple((start, end) for start, end in live["used"])
        return replace(sheet, text=live["text"], used=used)

    async def _refresh_texts(self) -> None:
        """DevTools leaves what `insertRule` adds out of a sheet's text until it is asked what some element matches."""
        document = await self._devtools.attempt("DOM.getDocument", depth=1)
        for node in document["root"].get("children", ()) if document else ():
            if node["localName"]:
                await self._devtools.attempt("CSS.getMatchedStylesForNode", nodeId=node["nodeId"])

    async def _usage(self) -> dict[str, set[tuple[int, int]]] | None:
        answer = await self._devtools.attempt("CSS.takeCoverageDelta") if self._track_usage else None
        if answer is None:
            return None
        for rule in answer["coverage"]:
            if rule["used"]:
                self._used[rule["styleSheetId"]].add((int(rule["startOffset"]), int(rule["endOffset"])))
        return self._used

    def _added(self, event: Event) -> None:
        header = event["header"]
        ours = header["origin"] == "regular" and header["frameId"] == self._devtools.main_frame
        if ours and not header["disabled"] and not header.get("loadingFailed"):
            self._headers[header["styleSheetId"]] = header

    def _changed(self, event: Event) -> None:
        self._changed_ids.add(event["styleSheetId"])

    def _removed(self, event: Event) -> None:
        self._headers.pop(event["styleSheetId"], None)

    def _navigated(self, event: Event) -> None:
        if event["frame"]["id"] == self._devtools.main_frame:
            self._headers.clear()
