"""Reads the structure of each format, to part its pixels from its metadata before Pillow sees either.

Pillow fails a whole image over one piece of metadata that it cannot read, and overlooks most statements of a colour
space. Each module here has a function `read`, which takes a file and returns a `Source`.
"""
