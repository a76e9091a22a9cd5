"""The tests draw to memory, and compile bounds checks into the kernels unless `NUMBA_BOUNDSCHECK=0` is set."""

import gc
import os
import textwrap

os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
os.environ["SDL_VIDEODRIVER"] = os.environ["SDL_AUDIODRIVER"] = "dummy"

import pytest
from hypothesis import Phase, settings

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None, phases=[Phase.generate])
settings.load_profile("repeatable")


def pytest_configure(config):
    """Compile the kernels once, before pytest's workers start."""
    if not hasattr(config, "workerinput"):
        import sandbox.render.picture

        sandbox.warm_up()
        sandbox.warm_up(dimensions=3)


def pytest_collection_finish(session):
    """Hide the modules and the collected tests from the garbage collector, which would search them again and again."""
    gc.freeze()


DROP = '''
from sandbox import Box, Circle, Scene, tunable


class Drop(Scene):
    """A ball and a box."""

    count = tunable(1, 1, 9)
    mass = tunable(1.0, 0.1, 100, unit="kg")
    lively = tunable(False)
    mood = tunable("calm", choices=["calm", "wild"])

    def build(self):
        self.world.add_body(Box(40, 1), position=(0, -0.5), kind="static")
        self.box = self.world.add_body(Box(0.5, 0.5), position=(-4, 0.25))
        self.balls = self.world.add_bodies(Circle(0.3), [(0.1 * k, 3 + k) for k in range(self.count)])
        self.masses, self.presses = [], 0
        self.camera.frame((-10, -2), (10, 10))

    def tune(self):
        self.box.mass = self.mass
        self.masses.append(self.mass)

    def update(self):
        self.presses += self.input.pressed("space")

    def draw(self, canvas):
        canvas.text(self.presses, (10, 10), screen=True)
'''


@pytest.fixture
def write_scene(tmp_path, monkeypatch):
    """Return a function that writes `DROP`, with any replacements, to ./scenes/NAME.py in an empty working folder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scenes").mkdir()

    def write(*replacements, name="drop", source=DROP):
        source = textwrap.dedent(source).lstrip()
        for old, new in replacements:
            assert old in source
            source = source.replace(old, new)
        file = tmp_path / "scenes" / f"{name}.py"
        file.write_text(source, encoding="utf-8")
        return file

    return write


@pytest.fixture
def call(capsys):
    """Return a function that runs the command line and returns its exit code, standard output and standard error."""
    from sandbox.cli import main

    def run(*arguments):
        try:
            code = main(arguments)
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return run
