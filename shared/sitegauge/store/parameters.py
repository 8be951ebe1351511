"""Reads secrets from AWS's Parameter Store."""

from functools import cache

from sitegauge.model.failure import StoreError


class ParameterError(Exception):
    """A parameter could not be read."""


@cache
def read_parameter(name: str) -> str:
    from sitegauge.store.cloud.session import aws_session, client_config

    try:
        with client_config(f"The parameter {name}") as config:
            answer = aws_session().client("ssm", config=config).get_parameter(Name=name, WithDecryption=True)
    except StoreError as error:
        raise ParameterError(f"{name} cannot be read: {error.__cause__}") from None
    return str(answer["Parameter"]["Value"])
