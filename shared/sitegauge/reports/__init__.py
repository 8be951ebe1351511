"""Results laid out for people and spreadsheets. The command line, the dashboard and Lambda all use it."""
