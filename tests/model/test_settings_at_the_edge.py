"""Only the code that a user starts may read the settings. Everything else is given them."""

import re
from pathlib import Path

import sitegauge

LIBRARY = Path(sitegauge.__file__).parent


def files_matching(pattern):
    sources = (path for path in LIBRARY.rglob("*.py") if re.search(pattern, path.read_text(encoding="utf-8")))
    return {path.relative_to(LIBRARY).as_posix() for path in sources}


def test_settings_are_read_only_by_commands_handlers_and_public_functions():
    readers = {name for name in files_matching(r"\.from_environment\b") if not name.startswith("cli/commands/")}
    assert readers == {
        "aws/telemetry.py",  # wraps every Lambda handler
        sitegauge.scan.__module__.removeprefix("sitegauge.").replace(".", "/") + ".py",
        sitegauge.check.__module__.removeprefix("sitegauge.").replace(".", "/") + ".py",
    }


def test_only_the_settings_module_looks_up_our_variables():
    # SITEGAUGE_SUPERVISED_COMMAND is no setting: it tells a child process which program to run.
    ours = r"(environ|getenv)[.\w]*[(\[]\s*(f?.SITEGAUGE_(?!SUPERVISED_COMMAND)|.access_token|TOKEN_VARIABLE)"
    assert files_matching(ours) == {"model/settings.py"}
