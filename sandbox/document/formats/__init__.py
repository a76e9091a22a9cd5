"""The file formats that hold a document. They work on plain data, and never touch a live world."""
