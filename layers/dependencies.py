"""Builds the layer of the libraries from PyPI that all functions share."""

import gzip
import json
import sys
from pathlib import Path
from typing import Any

from layers.steps import LAYERS, install_wheels, precompile, remove

AWS_SERVICES = ("dynamodb", "lambda", "s3", "sns", "ssm")


def build(layer: Path) -> None:
    folder = layer / "python"
    install_wheels(LAYERS / "dependencies.txt", folder)
    remove(folder, "aws_lambda_powertools/event_handler", "boto3/data", "botocore/data/*/*/examples-1.json")
    remove(folder, "pydantic/v1")  # FastAPI imports it at start-up if it is there
    _keep_folders(folder / "aws_lambda_powertools/utilities", ("jmespath_utils", "typing"))
    _trim_botocore(folder / "botocore/data")
    precompile(folder)


def _keep_folders(parent: Path, kept: tuple[str, ...]) -> None:
    remove(parent, *(path.name for path in parent.iterdir() if path.is_dir() and path.name not in kept))


def _trim_botocore(data: Path) -> None:
    """Removes the services that we do not use, and all documentation, which take space and slow each cold start."""
    _keep_folders(data, AWS_SERVICES)
    endpoints = json.loads((data / "endpoints.json").read_bytes())
    for partition in endpoints["partitions"]:
        partition["services"] = {name: found for name, found in partition["services"].items() if name in AWS_SERVICES}
    (data / "endpoints.json").write_text(json.dumps(endpoints), encoding="utf-8")
    for packed in list(data.glob("*/*/service-2.json.gz")):
        model = json.loads(gzip.decompress(packed.read_bytes()), object_hook=_without_prose)
        packed.with_suffix("").write_text(json.dumps(model, separators=(",", ":")), encoding="utf-8")
        packed.unlink()


def _without_prose(part: dict[str, Any]) -> dict[str, Any]:
    return part | {"documentation": ""} if isinstance(part.get("documentation"), str) else part


if __name__ == "__main__":
    build(Path(sys.argv[1]))
