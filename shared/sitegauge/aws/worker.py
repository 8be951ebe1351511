"""Runs the background jobs that another function hands over by an asynchronous invocation."""

from typing import Any

from sitegauge.aws.programs import prepare_programs
from sitegauge.aws.telemetry import Handler, lambda_handler, logger
from sitegauge.model.settings import Settings
from sitegauge.web.jobs import Work, run_job


def job_handler(work: Work) -> Handler:
    @lambda_handler
    def job(event: dict[str, Any], _: Any, settings: Settings) -> None:
        logger.info("Running a job", job=event["id"])
        prepare_programs()
        run_job(work, event["id"], event["arguments"], settings)

    return job
