"""Makes calls in a new process, and prints when each one ends. It imports nothing that the calls do not need."""

import json
import sys
import time
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

name, calls = json.loads(sys.argv[1])
module, _, function = name.rpartition(".")
is_handler = not module.startswith("sitegauge")
sys.path[0] = str(Path(__file__).parents[1] / "functions")
function = getattr(import_module(module), function)
context = SimpleNamespace(aws_request_id="benchmark", get_remaining_time_in_millis=lambda: 900_000)
ends = []
for arguments in calls:
    if is_handler:
        answer = function(arguments, context)
        assert answer.get("statusCode") == 200 or answer.get("collected"), answer
    elif name == "sitegauge.check":
        assert function(*arguments, options=import_module(module).CrawlOptions(external=False)).to_dict()["complete"]
    else:
        assert function(**arguments).ok
    ends.append(time.time())
print(json.dumps(ends))
