import pytest

from sandbox import Vec2
from sandbox.document.schema import Document, key_of
from sandbox.play.editor import drawing, joining, pouring
from sandbox.play.editor.editor import Editor
from sandbox.play.editor.edits import with_things
from sandbox.play.editor.preview import Preview
from sandbox.play.editor.properties import properties_of

TOOLS = drawing.TOOLS | joining.TOOLS | pouring.TOOLS


class Designer(Editor):
    """An editor that is worked without a window."""

    def __init__(self, folder, document=None):
        super().__init__(Preview.of(document or Document(), folder))

    def use(self, tool, *points, **options):
        """Use a tool, and return the key of what it has added."""
        sketch = drawing.Sketch(self.document, self.preview, [Vec2(*point) for point in points], 0.1, options)
        things = TOOLS[tool](sketch)
        self.commit(tool, with_things(self.document, things))
        return key_of(things[0])

    def set(self, key, label, value):
        row = next(row for row in properties_of(self[key]) if row.label == label)
        self.commit(label, row.set(self.preview, [self[key]], value))

    def __getitem__(self, key):
        return self.document.things[key]

    def live(self, key):
        return self.preview.handle_of(key)


@pytest.fixture
def designer(tmp_path):
    return Designer(tmp_path)
