"""The commands, each as a process of Windows' Python with its output redirected. `make test-windows` runs them."""

import json
import multiprocessing
import os
import shutil
import ssl
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path
from urllib.request import urlopen

import pytest
import trustme
from PIL import Image

from sitegauge.crawling.state import CrawlState
from sitegauge.files.atomic import write_whole
from sitegauge.model.failure import UsageError
from tests.cloud import ROOT
from tests.test_docs import blocks

COMMAND = [sys.executable, "-m", "sitegauge"]
TITLE = "お茶の店"
PAGE = f'<!doctype html><meta charset="utf-8"><title>{TITLE}</title><style>p {{ color: red }}</style><p>Tea'
RULES = json.dumps({"Teapot": {"cats": [1], "html": "<p>Tea"}})


@pytest.fixture(autouse=True)
def in_a_folder_with_an_awkward_name(tmp_path, monkeypatch):
    assert sys.platform == "win32"
    (folder := tmp_path / "Zoë & 茶").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("SITEGAUGE_HOME", str(folder / "home"))


def run(*words, status=0, **options):
    """Returns all that the command printed, which must be UTF-8."""
    options = {"input": b""} | options
    done = subprocess.run([*COMMAND, *map(str, words)], capture_output=True, timeout=120, **options)
    output = (done.stdout + done.stderr).decode()
    assert (done.returncode, "Traceback" in output, "\r\r" in output) == (status, False, False), output
    return output


def test_every_command_loads():
    from sitegauge.cli import main

    assert "daily" in run("--help")
    assert all(main.get_command(None, name) for name in main.list_commands(None))


def test_a_scan_of_a_list_on_standard_input(serve):
    url = serve({"*": PAGE}).url("/茶")
    assert TITLE in run("scan", "-", "--no-browser", "--metrics", "page", input=f"{url}\r\n".encode())


def test_a_scan_over_tls(serve):
    """Wine verifies no certificate, so this shows only that one is read."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    assert "trustme" in run("scan", serve({"/": PAGE}, tls=context).url(), "--no-browser")


def test_two_days_and_all_that_reads_them(serve, monkeypatch):
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.1")
    site = serve({"*": PAGE.replace(TITLE, "Tea shop")})
    urls = [site.url(f"/{number}") for number in range(3)]
    Path("sites.csv").write_text("url,国\r\n" + "".join(f"{url},日本\r\n" for url in urls), "utf-8-sig", newline="")
    run("sites", "import", "sites.csv", "--no-browser")
    assert "3 collected" in run("daily", "--date", "2026-01-01")
    assert "Exported 1 day" in run("export", "out")
    site.routes["*"] = PAGE
    Path("sites.csv").write_text(f"url,rank\n{urls[0]},1\n")  # a new column, for which a file is replaced
    run("sites", "import", "sites.csv", "--no-browser")
    assert "3 collected" in run("daily", "--date", "2026-01-02")
    assert TITLE in run("changes", "--since", "2026-01-01")
    assert "2026-01-02" in run("history", urls[0], "--format", "csv")
    assert "Exported 1 day" in run("export", "out")
    assert "rank" in Path("out/sites/date=2026-01-01/part-0.csv").read_text("utf-8")
    assert "Exported 2 days" in run("export", "columns", "--format", "parquet")
    for words in (
        ["health"],
        ["findings"],
        ["overview", "technologies"],
        ["sites", "list"],
        ["replay"],
        ["prune"],
        ["advisories", "status"],
    ):
        assert run(*words)
    assert TITLE in run("report", urls[0], "--month", "2026-01")
    assert "no open finding" in run("dismiss", urls[0], "down", status=2).lower()

    with subprocess.Popen(
        [*COMMAND, "serve", "--port", "0"], stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as server:
        try:
            address = next(word for word in server.stdout.readline().decode().split() if word.startswith("http"))
            with urlopen(address, timeout=60) as answer:
                assert f"127.0.0.1:{site.port}" in answer.read().decode()
        finally:
            server.kill()


def test_a_sweep_in_other_processes(serve, cli, monkeypatch):
    monkeypatch.setattr("sitegauge.cli.commands.daily.usable_cores", lambda: 2)
    monkeypatch.setattr("sitegauge.tracking.sweep._TASKS_WORTH_A_PROCESS", 2)
    workers = []
    site = serve({"*": lambda _: workers.append(len(multiprocessing.active_children())) or PAGE})
    cli("sites", "add", "--no-browser", *(site.url(f"/{number}") for number in range(6)))
    for date in ("2026-01-01", "2026-01-02"):
        assert "6 collected" in cli("daily", "--date", date).stdout
    assert (max(workers), multiprocessing.active_children()) == (2, [])


def test_a_day_without_a_network_blames_no_site():
    run("sites", "add", "--no-browser", "https://example.com")
    assert "since this machine is offline" in run("daily", status=1)
    assert run("findings", "--format", "json").count('"down"') == 0


def test_a_check_of_a_folder_named_by_its_drive():
    Path("site/茶").mkdir(parents=True)
    links = "".join(f'<a href="{link}">Link</a>' for link in ("茶/", "caf%E9.html", "NUL", "a.pdf", "b.pdf"))
    Path("site/index.html").write_text(PAGE + links, "utf-8")
    Path("site/茶/index.html").write_text(PAGE, "utf-8")
    Path("a.pdf").touch()  # which `*.pdf` must not be expanded to
    output = run("check", Path("site").absolute(), "--exclude", "*.pdf", "--sarif", "out/check.sarif", status=1)
    assert "2 errors" in output
    assert r"site\index.html:1" in output
    assert '"site/index.html"' in Path("out/check.sarif").read_text("utf-8")
    assert r"There is no folder C:\nowhere" in run("check", r"C:\nowhere", status=2)


def test_a_check_whose_output_goes_to_nul(serve):
    url, nul = serve({"/": PAGE}).url(), subprocess.DEVNULL
    assert subprocess.run([*COMMAND, "check", url], stdin=nul, stdout=nul, stderr=nul).returncode == 0


def test_an_image_goes_through_pipes_unchanged():
    Image.effect_noise((64, 64), 99).save(png := BytesIO(), "PNG")
    done = subprocess.run([*COMMAND, "image", "-", "-o", "-"], input=png.getvalue(), capture_output=True, check=True)
    assert Image.open(BytesIO(done.stdout)).convert("RGB").size == (64, 64)
    assert "cannot be read" in run("image", "Q:/photos/logo.png", "-o", "logo.webp", status=2)


def test_npm_is_a_batch_file_and_the_working_folders_is_not_run(tmp_path, monkeypatch):
    with tarfile.open(tmp_path / "rules.tgz", "w:gz") as archive:
        for name, content in {"package/technologies/t.json": RULES.encode(), rf"{tmp_path}\LICENSE": b"MIT"}.items():
            (entry := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(entry, BytesIO(content))
    (programs := tmp_path / "Program Files").mkdir()
    (programs / "npm.cmd").write_text(f'@if "%1"=="ci" (mkdir node_modules) else copy {tmp_path}\\rules.tgz .\n')
    monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
    assert "1 rule" in run("fingerprints", "add", "tea-rules@1.0.0")
    assert not (tmp_path / "LICENSE").exists()
    assert "because of the '^'" in run("fingerprints", "add", "tea-rules@^1.0.0", status=2)
    assert "Lighthouse is ready" in run("install", "lighthouse")
    shutil.move(programs / "npm.cmd", ".")
    assert "needs npm" in run("fingerprints", "add", "tea-rules", status=2)


def test_the_browsers_driver_starts_edge_from_its_usual_folder(serve, tmp_path, monkeypatch):
    """No registry has a Chromium for Windows, so another program stands in its place, and ends at once."""
    (edge := tmp_path / "Microsoft/Edge/Application/msedge.exe").parent.mkdir(parents=True)
    shutil.copy(Path(os.environ["SYSTEMROOT"], "system32/hostname.exe"), edge)
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path))
    url = serve({"/": PAGE}).url()
    assert f"{edge} does not start" in run("login", url, status=1)
    Path("config.json").write_text(blocks("docs/crawl.md", "json")[0].replace('"example.com"', '"127.0.0.1"'))
    Path("search_config.csv").write_text(f"Domain,Path,parameters,Login\n{url.rstrip('/')},/,,\n")
    assert f"{edge} does not start" in run("crawl", status=1)


def test_ctrl_c_ends_a_wait_for_another_thread():
    waits = "from concurrent.futures import Future; from sitegauge.model.waiting import result_of; result_of(Future())"
    interrupts = "import _thread, threading; threading.Timer(1, _thread.interrupt_main).start()"
    done = subprocess.run([sys.executable, "-c", f"{interrupts}; {waits}"], input=b"", capture_output=True, timeout=60)
    assert b"KeyboardInterrupt" in done.stderr


def test_a_crawls_state_is_locked_backed_up_and_resumed():
    with CrawlState(Path("state.jsonl")) as state:
        state.leave_alone({"http://localhost/茶": "It may act"})
        with pytest.raises(UsageError, match="Another crawl"), CrawlState(state.path):
            pass
        backup = state.back_up()
    assert backup.read_bytes() == state.path.read_bytes()
    with CrawlState(state.path) as resumed:
        assert resumed.left_alone == state.left_alone


def test_many_threads_may_store_and_read_one_blob():
    from tests.environment import open_store

    blobs = open_store().blobs

    def put_and_get(number):
        blobs.put({(name := f"values/{number // 4}"): bytes(100_000)})
        return len(blobs.get(name))

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(put_and_get, range(200))) == {100_000}


def test_a_file_that_stays_open_elsewhere_is_kept_whole():
    write_whole(path := Path("results.csv"), b"old")
    with path.open("rb"), pytest.raises(PermissionError):
        write_whole(path, b"new")
    assert [each.read_bytes() for each in Path().iterdir()] == [b"old"]


def test_a_handler_is_invoked(serve, monkeypatch):
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.1")
    event = json.loads((ROOT / "events/headers.http.json").read_bytes())
    event["queryStringParameters"] = {"url": (url := serve({"/": PAGE}).url())}
    event["rawQueryString"] = f"url={url}"
    event.pop("multiValueQueryStringParameters", None)
    assert '"statusCode": 200' in run("invoke", "headers.http", "-", input=json.dumps(event).encode(), cwd=ROOT)


def test_the_guides_batch_file(serve, tmp_path):
    site = serve({"/hook": "ok"})  # its page is missing, which the webhook is told
    run("sites", "add", "--no-browser", site.url())
    text = blocks("docs/guide.md", "bat")[0].replace("https://chat.example.com/hook", site.url("/hook"))
    text = text.replace(r'C:\Users\you\sitegauge\.venv\Scripts\sitegauge.exe"', f'{sys.executable}" -m sitegauge')
    (script := tmp_path / "daily.cmd").write_text(text.replace(r"C:\Users\you", str(tmp_path)))
    subprocess.run([script], input=b"", capture_output=True, timeout=120)
    assert ("✗" in (tmp_path / "sitegauge.log").read_text("utf-8"), site.paths.count("/hook")) == (True, 1)
