"""The crawler that one would write in an afternoon: a new page for each URL, and `networkidle`."""

import asyncio
import json
import shutil
import sys

from playwright.async_api import async_playwright


async def count(context, url):
    page, responses = await context.new_page(), []
    page.on("response", lambda response: responses.append(response))
    await page.goto(url, wait_until="networkidle")
    links = await page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)")
    await page.close()
    counted = [item for item in responses if item.request.method == "GET" and item.status < 400]
    return [sum(kind in item.headers.get("content-type", "") for item in counted) for kind in ("html", "json")], links


async def crawl(start, connections):
    counts, seen, queue = {}, {start}, asyncio.Queue()
    queue.put_nowait(start)

    async def work():
        while url := await queue.get():
            counts[url[len(start) - 1 :]], links = await count(context, url)
            for link in links:
                if link.startswith(start) and link not in seen:
                    seen.add(link)
                    queue.put_nowait(link)
            queue.task_done()

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell"))
        context = await browser.new_context()
        workers = [asyncio.create_task(work()) for _ in range(connections)]
        await queue.join()
        for worker in workers:
            worker.cancel()
    return counts


print(json.dumps(asyncio.run(crawl(sys.argv[1], int(sys.argv[2])))))
