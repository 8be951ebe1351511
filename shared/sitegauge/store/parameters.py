"""Reads secrets from AWS's Parameter Store."""

from functools import cache


class ParameterError(Exception):
    """A parameter could not be read."""


@cache
def read_parameter(name: str) -> str:
    import boto3
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        return str(boto3.Session().client("ssm").get_parameter(Name=name, WithDecryption=True)["Parameter"]["Value"])
    except (BotoCoreError, ClientError) as error:
        raise ParameterError(f"{name} cannot be read: {error}") from None
