"""Turns the history into long tables with typed columns, for DuckDB, Athena, pandas or a spreadsheet."""
