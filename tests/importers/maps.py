"""Small files of Tiled, LDtk and SVG for the tests, and ways to measure what they become."""

import json
from pathlib import Path

import numpy as np
import PIL.Image
import shapely

from sandbox import World
from sandbox.physics.geometry.outlines import outline_of

H, V, D = 1 << 31, 1 << 30, 1 << 29
RED, GREEN, BLUE, YELLOW = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)
TILESET = """<tileset name="set" tilewidth="10" tileheight="10" tilecount="4" columns="4">
 <image source="set.png" width="40" height="10"/>
 <tile id="0"><objectgroup><object id="1" x="0" y="0" width="10" height="10"/></objectgroup></tile>
 <tile id="1" type="corner"><objectgroup><object id="1"><polygon points="0,0 8,0 0,4"/></object></objectgroup></tile>
 <tile id="3" class="ice"><properties><property name="friction" type="float" value="0.1"/></properties></tile>
</tileset>"""


def write(name, text):
    (file := Path(name)).parent.mkdir(exist_ok=True)
    file.write_text(text if isinstance(text, str) else json.dumps(text), encoding="utf-8")
    return file


def write_tileset(text=TILESET):
    """Write four tiles: red, then one with a quarter each of red, green, blue and yellow, then blue, and green."""
    pixels = np.zeros((10, 40, 3), np.uint8)
    pixels[:, :15], pixels[:, 15:], pixels[5:, 10:15], pixels[5:, 15:20], pixels[:, 20:30] = (
        RED,
        GREEN,
        BLUE,
        YELLOW,
        BLUE,
    )
    PIL.Image.fromarray(pixels).save("set.png")
    write("set.tsx", text)


def layer(rows, name="Ground", more="", inner=""):
    data = ",\n".join(",".join(map(str, row)) for row in rows)
    size = f'width="{len(rows[0])}" height="{len(rows)}"'
    return f'<layer name="{name}" {size} {more}>{inner}<data encoding="csv">\n{data}\n</data></layer>'


def objects(inner, more=""):
    return f'<objectgroup name="Things" {more}>{inner}</objectgroup>'


def properties(**values):
    kinds = {bool: "bool", float: "float", int: "int", str: "string"}
    listed = (f'<property name="{k}" type="{kinds[type(v)]}" value="{str(v).lower()}"/>' for k, v in values.items())
    return f"<properties>{''.join(listed)}</properties>"


def tmx(inner, size=(4, 4), more='orientation="orthogonal"'):
    head = f'<map {more} width="{size[0]}" height="{size[1]}" tilewidth="10" tileheight="10">'
    return write(
        "map.tmx",
        f'<?xml version="1.0" encoding="UTF-8"?>\n{head}\n<tileset firstgid="1" source="set.tsx"/>\n{inner}</map>',
    )


def svg(inner, page='width="400" height="400"'):
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"'
    return write("map.svg", f'<?xml version="1.0" encoding="UTF-8"?>\n<svg {spaces} {page}>\n{inner}\n</svg>')


def tmj():
    """Return a map in Tiled's JSON form."""
    shapes = [{"id": 1, "x": 0, "y": 5, "width": 10, "height": 5}]
    tileset = {"firstgid": 1, "name": "set", "tilewidth": 10, "tileheight": 10, "image": "set.png", "imagewidth": 40}
    tileset["tiles"] = [{"id": 0, "objectgroup": {"objects": shapes}, "animation": [{"tileid": 2, "duration": 9}]}]
    stats = {"name": "stats", "type": "class", "value": {"lives": 3}}
    things = [
        {"id": 1, "name": "pill", "x": 0, "y": 0, "width": 20, "height": 10, "capsule": True, "properties": [stats]},
        {"id": 2, "type": "ramp", "x": 20, "y": 0, "polygon": [{"x": 0, "y": 0}, {"x": 10, "y": 0}, {"x": 0, "y": 10}]},
        {"id": 3, "name": "box", "x": 20, "y": 20, "gid": 2, "width": 10, "height": 10, "rotation": 90},
    ]
    ground = {"type": "tilelayer", "name": "Ground", "width": 3, "height": 2, "data": [0, 0, 0, 1, 1.0, 0]}
    layers = [{"type": "group", "name": "All", "offsetx": 10, "layers": [ground]}]
    layers.append({"type": "objectgroup", "name": "Things", "objects": things})
    size = {"width": 3, "height": 2, "tilewidth": 10, "tileheight": 10}
    return {"type": "map", "orientation": "orthogonal", **size, "tilesets": [tileset], "layers": layers}


def ldtk():
    """Return a project with two levels of 3 by 2 cells."""

    def instance(name, kind, uid, **more):
        common = {"__cWid": 3, "__cHei": 2, "__gridSize": 10, "__opacity": 1, "__tilesetDefUid": 9, "layerDefUid": uid}
        return {"__identifier": name, "__type": kind, "__pxTotalOffsetX": 0, "__pxTotalOffsetY": 0} | common | more

    def level(name, values):
        fields = {"Mass": 5, "loot": ["key", "gem"], "patrol": [{"cx": 2, "cy": 0}], "Friction": None}
        chest = {"__identifier": "Chest", "__pivot": [0.5, 1], "__tags": ["prize"], "px": [10, 10], "defUid": 3}
        chest |= {"width": 20, "height": 8, "__tile": {"tilesetUid": 9, "x": 30, "y": 0, "w": 10, "h": 10}}
        chest["fieldInstances"] = [{"__identifier": key, "__value": value} for key, value in fields.items()]
        tiles = [{"px": [0, 10], "src": [0, 0], "f": 0}, {"px": [0, 10], "src": [10, 0], "f": 1, "a": 1}]
        layers = [instance("Entities", "Entities", 1, entityInstances=[chest], __pxTotalOffsetX=5)]
        layers.append(instance("Walls", "IntGrid", 2, intGridCsv=values, autoLayerTiles=tiles))
        return {"identifier": name, "pxWid": 30, "pxHei": 20, "__bgColor": "#102030", "layerInstances": layers}

    values = [{"value": 2, "identifier": "ladder", "color": "#00FF00"}, {"value": 1, "color": "#FF0000"}]
    definitions = {
        "layers": [{"uid": 1, "identifier": "Entities"}, {"uid": 2, "identifier": "Walls", "intGridValues": values}],
        "entities": [{"uid": 3, "identifier": "Chest", "tileRenderMode": "Stretch"}, {"uid": 4, "identifier": "Mob"}],
        "tilesets": [{"uid": 9, "relPath": "set.png", "tileGridSize": 10}],
    }
    levels = [level("First", [0, 0, 2, 1, 1, 2]), level("Second", [1, 0, 0, 0, 0, 0])]
    return {"jsonVersion": "1.5.3", "defaultGridSize": 10, "defs": definitions, "levels": levels}


def load(file, legend=None, **options):
    level = (world := World()).add_level(file, legend, **options)
    return world, level


def region_of(*bodies):
    """Return what some bodies cover, as Shapely geometry in world coordinates."""
    placed = (
        shapely.transform(outline_of(shape, 64), lambda points, b=body: np.array([b.to_world(p) for p in points]))
        for body in bodies
        for shape in body.shapes
    )
    return shapely.union_all(list(placed))


def covers(bodies, expected, tolerance=1e-9):
    """Return True if some bodies cover the area that is expected, and no more."""
    return region_of(*bodies).symmetric_difference(expected).area <= tolerance
