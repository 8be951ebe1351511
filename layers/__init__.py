"""Builds the Lambda layers. Each layer's module fills the folder that it is given, which Lambda mounts as /opt."""
