"""Page analysis: `http` gives the outline at once, and has `job` check the links."""

from sitegauge.aws.gateway import http_handler
from sitegauge.aws.worker import job_handler
from sitegauge.checking.analyze import link_states

http = http_handler("analyze")
job = job_handler(link_states)
