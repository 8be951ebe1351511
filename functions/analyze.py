"""Analyses a page: `http` returns its outline at once, and has `job` check its links."""

from sitegauge.aws.gateway import http_handler
from sitegauge.aws.worker import job_handler
from sitegauge.checking.analyze import link_states

http = http_handler("analyze")
job = job_handler(link_states)
