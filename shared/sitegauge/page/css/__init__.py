"""Reads style sheets in three steps (`masking`, `blocks`, `counting`), and then their values and colours."""
