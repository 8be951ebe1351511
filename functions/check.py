"""Crawls and checks a whole site: `daily` takes the SNS messages that ask for that."""

from sitegauge.aws.daily import daily_handler

daily = daily_handler(kind="check")
