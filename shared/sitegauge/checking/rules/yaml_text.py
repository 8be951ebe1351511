"""Parses YAML. A repeated key is an error, and a key such as `no` (Norwegian) stays text."""

from typing import Any

import yaml

from sitegauge.model.failure import UsageError


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    line = key.start_mark.line + 1
                    raise UsageError(f"Line {line}: the key {key.value} is given twice, and the first would be lost")
                seen.add(key.value)
                key.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)


def parse_yaml(text: str) -> object:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        raise UsageError(_described(error, text)) from None
    except RecursionError:
        raise UsageError("It nests too deeply") from None
    except UsageError:
        raise
    except (yaml.YAMLError, ValueError) as error:
        raise UsageError(f"It is neither valid JSON nor valid YAML: {str(error).splitlines()[0]}") from None


def _described(error: yaml.MarkedYAMLError, text: str) -> str:
    """Describes the error and quotes its line, since the cause is often invisible: a tab, or a no-break space."""
    mark = error.context_mark if error.context == "while scanning a simple key" else error.problem_mark
    index = mark.line if mark else 0
    written = "".join(text.splitlines()[index : index + 1])
    quoted = f", in {written[:80]!r}" if written else ""
    return f"Line {index + 1} is neither valid JSON nor valid YAML: {error.problem}{quoted}"
