"""Holds the checkers that every check runs, whatever the rules file says."""
