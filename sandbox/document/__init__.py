"""A world described as plain data, called a document, and the files that are written from one.

`schema` defines the data, `capture` reads it from a world, and `formats` turns it into files. Nothing here knows of
scenes or runners.
"""
