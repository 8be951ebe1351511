"""Runs Lighthouse: `http` answers 202 and has `job` do the work, and `daily` takes SNS messages."""

from sitegauge.aws.daily import daily_handler
from sitegauge.aws.gateway import http_handler
from sitegauge.aws.worker import job_handler
from sitegauge.scanning.lighthouse_job import audit

http = http_handler("lighthouse")
job = job_handler(audit)
daily = daily_handler("lighthouse")
