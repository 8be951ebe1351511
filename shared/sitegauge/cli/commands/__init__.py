"""Each module here defines `command`, which reads its arguments, calls a use case and prints the result."""
