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
ends = []
for arguments in calls:
    if is_handler:
        answer = function(arguments, SimpleNamespace(aws_request_id="benchmark"))
        assert answer.get("statusCode") == 200 or answer.get("collected"), answer
    elif name == "sitegauge.check":
        assert function(*arguments, options=import_module(module).CrawlOptions(external=False)).to_dict()["complete"]
    else:
        assert function(*arguments).ok
    ends.append(time.time())
print(json.dumps(ends))
