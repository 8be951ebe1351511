"""Makes stored days follow the stack's RetentionDays, on a schedule."""

from sitegauge.aws.retention import retention_handler

handler = retention_handler
