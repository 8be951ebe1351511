"""The commands find the region and the credentials as AWS's own do."""

import hashlib
import json
import os
import subprocess
import sys


def sitegauge(*words, **variables):
    without_aws = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
    loopback_only = {"AWS_ENDPOINT_URL": os.environ["AWS_ENDPOINT_URL"], "AWS_EC2_METADATA_DISABLED": "true"}
    environment = without_aws | loopback_only | variables
    return subprocess.run([sys.executable, "-m", "sitegauge", *words], env=environment, capture_output=True, text=True)


def test_aws_region_and_the_credentials_of_aws_login_are_enough(cloud, tmp_path):
    session = "arn:aws:iam::123456789012:user/test"
    (tmp_path / "config").write_text(f"[default]\nlogin_session = {session}\n")
    keys = {"accessKeyId": "testing", "secretAccessKey": "testing", "sessionToken": "testing"}
    token = {
        "accessToken": keys | {"accountId": "123456789012", "expiresAt": "2999-01-01T00:00:00Z"},
        **dict.fromkeys(["tokenType", "refreshToken", "idToken", "clientId", "dpopKey"], "unused"),
    }
    (tmp_path / f"{hashlib.sha256(session.encode()).hexdigest()}.json").write_text(json.dumps(token))
    added = sitegauge(
        *("sites", "add", "example.com"),
        AWS_REGION="eu-west-1",
        AWS_CONFIG_FILE=str(tmp_path / "config"),
        AWS_SHARED_CREDENTIALS_FILE=str(tmp_path / "none"),
        AWS_LOGIN_CACHE_DIRECTORY=str(tmp_path),
    )
    assert added.returncode == 0, added.stderr
    assert "example.com" in json.dumps(cloud.items())
