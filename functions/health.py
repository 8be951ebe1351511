"""Reports a day's ledger: `handler` as CloudWatch metrics on a schedule, and `http` behind API Gateway."""

from sitegauge.aws.gateway import http_handler
from sitegauge.aws.schedule import health_handler

handler = health_handler
http = http_handler("health")
