"""Serves the routes that have no function of their own."""

from sitegauge.aws.gateway import http_handler

http = http_handler()
