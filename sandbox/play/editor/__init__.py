"""The level editor, without its window.

An edit is a function from one `Document` to the next (`edits`, `drawing`, `joining`, `pouring`, `handles`,
`properties`). The `Editor` keeps those documents for undo, and its `Preview` keeps a still world that shows the
newest.
"""
