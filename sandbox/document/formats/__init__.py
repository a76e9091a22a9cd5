"""The file formats that a document can be written in. Outside this folder, they import only `document.schema`."""
