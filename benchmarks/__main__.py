"""Runs every benchmark, or those that are named, each in a process of its own."""

import os
import platform
import subprocess
import sys
import tempfile

ALL = (
    *("interfaces", "scan", "html", "css", "technologies_speed", "applications", "technologies_accuracy", "security"),
    *("pack_body", "consent", "colors_in_use", "report", "advisories"),
    *("check", "crawl", "images", "sweep", "history", "export", "dashboard", "handlers", "cost", "findings", "changes"),
)

print(f"{os.cpu_count()} cores, Python {platform.python_version()}\n")
failed = []
for name in sys.argv[1:] or ALL:
    print(f"## {name}, at a load average of {os.getloadavg()[0]:.1f}\n", flush=True)
    with tempfile.TemporaryDirectory() as home:  # so that neither the user's packs nor their history count
        settings = os.environ | {"SITEGAUGE_HOME": home}
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], env=settings).returncode:
            failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
