"""Converts any common image to WebP, behind API Gateway."""

from sitegauge.aws.gateway import http_handler

http = http_handler("images")
