"""Loggers that write no secret, in a message or in its traceback."""

import logging
import traceback

from sitegauge.model.secrets.redaction import Secrets, mask_parameters


def get_logger(name: str) -> logging.Logger:
    """Use it in place of `logging.getLogger`. `extra={"secrets": ...}` has those `Secrets` masked too."""
    logger = logging.getLogger(name)
    logger.addFilter(_mask_record)
    return logger


def _mask_record(record: logging.LogRecord) -> bool:
    text = record.getMessage()
    if record.exc_info and (error := record.exc_info[1]):
        # As text, since a handler that is given the exception would write it unmasked.
        text += "\n" + "".join(traceback.format_exception(error)).rstrip()
    secrets = record.__dict__.pop("secrets", None) or Secrets()
    record.msg, record.args, record.exc_info = mask_parameters(secrets.mask(text)), (), None
    return True
