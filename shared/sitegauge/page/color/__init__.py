"""Handles colours: their spaces, their CSS syntax, and their order in a palette."""
