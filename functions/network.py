"""Measures the `network` metric: `http` for API Gateway, and `daily` for SNS messages."""

from sitegauge.aws.daily import daily_handler
from sitegauge.aws.gateway import http_handler

http = http_handler("measure")
daily = daily_handler("network")
