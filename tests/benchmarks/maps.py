"""Times the loading of large Tiled maps, and frames of the whole app at 1280 by 720 while the view scrolls over them.

Each map has a wall of tiles behind it, and a solid layer. In "caves" that has winding tunnels with slopes. In "noise"
half the cells are solid at random, which leaves the least to merge.
"""

import base64
import tempfile
import time
import zlib
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter

from sandbox import World
from sandbox.play.resources import ASSETS
from tests.benchmarks.frames import frame_seconds, open_scene

HEADER = ("Map", "Measure", "500 by 500", "Ten times the tiles", "Target")
CASES = ("caves", "noise")
SIDES = (500, 1581)
ROCK, SLOPE, WALL, FLIPPED = 1, 17, 23, 1 << 31
"""The global ids of three tiles of the bundled tileset, and the flag that mirrors one."""
SCENE = """
from pathlib import Path

from sandbox import Circle, Scene


class Scroll(Scene):
    def build(self):
        self.world.add_level(Path("map.tmx"), {"Ground": {}})
        self.eye = self.world.add_body(Circle(0.4), position=(150, 150), velocity=(20, 9), kind="kinematic")
        self.camera.frame((0, 0), (40, 22.5))
        self.camera.follow(self.eye)
"""


def write_map(folder, name, side):
    noise = np.random.default_rng(0).normal(size=(side, side))
    is_rock = (gaussian_filter(noise, 4) if name == "caves" else noise) > 0
    ground = ROCK * is_rock.astype("<u4")
    for shift, gid in ((-1, SLOPE), (1, SLOPE | FLIPPED)) if name == "caves" else ():
        ground[~is_rock & np.roll(is_rock, -1, axis=0) & np.roll(is_rock, shift, axis=1)] = gid
    layers = "".join(
        f'<layer name="{title}" width="{side}" height="{side}"><data encoding="base64" compression="zlib">'
        f"{base64.b64encode(zlib.compress(gids.tobytes())).decode()}</data></layer>"
        for title, gids in (("Wall", np.full_like(ground, WALL)), ("Ground", ground))
    )
    head = f'<map orientation="orthogonal" width="{side}" height="{side}" tilewidth="64" tileheight="64">'
    file = Path(folder, "map.tmx")
    file.write_text(f'{head}<tileset firstgid="1" source="{ASSETS / "sprites" / "cavern.tsx"}"/>{layers}</map>')
    return file


def load_seconds(file):
    world, start = World(), time.perf_counter()
    world.add_level(file, {"Ground": {}})
    world.step()
    return time.perf_counter() - start


def frame_milliseconds(folder, side):
    """Return the median frame with 40 columns in view, and then with the whole map in view."""
    app = open_scene(folder, SCENE)
    near = [frame_seconds(app) for _ in range(100)]
    app.play_screen.viewport.view.scale = 500 / side
    return 1e3 * np.median(near), 1e3 * np.median([frame_seconds(app) for _ in range(20)])


def measure(name):
    """Measure a map. The first load is the first of the program, and so includes importing the libraries."""
    results, allowed = [], 1e3 / 60
    for side in SIDES[: 2 if name == "caves" else 1]:
        with tempfile.TemporaryDirectory() as folder:
            results.append((load_seconds(write_map(folder, name, side)), *frame_milliseconds(folder, side)))
    loads, frames, far = zip(*results, strict=True)
    more = [f"{values[1]:.3g}" if values[1:] else "" for values in (loads, frames, far)]
    is_met = loads[0] < 2 and loads[-1] < 13 * loads[0]
    yield [name, "load and first step, s", f"{loads[0]:.3g}", more[0], "2; 13 x that"], is_met
    is_met = frames[0] < allowed and frames[-1] < 1.2 * frames[0]
    yield [name, "scrolling frame, ms", f"{frames[0]:.3g}", more[1], f"{allowed:.3g}; 1.2 x that"], is_met
    yield [name, "frame of the whole map, ms", f"{far[0]:.3g}", more[2], ""], True
