"""A world described as plain data, called a document, and the files that hold one.

`schema` defines the data. `capture` reads a document from a world, and `builder` adds one to a world. `formats` turns
documents into files and back, and `transforms` moves their things. Nothing here knows of scenes or runners.
"""
