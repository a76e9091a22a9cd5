"""Reading the art of a world's imported maps, which a document does not hold."""

from dataclasses import replace
from typing import Any

import numpy as np

from sandbox.document.capture import MAP_ART
from sandbox.document.formats.godot.tiles import TileLayer, TileLook
from sandbox.document.schema import Document
from sandbox.physics import views
from sandbox.physics.kit.art import Art, ArtLayer, art_of
from sandbox.physics.world import World


def with_art(document: Document, world: World, has_background: bool) -> tuple[Document, list[TileLayer]]:
    """Return a world's document, with `is_hidden` on each body that the art stands for, and the art's layers."""
    layers, hidden, lost = [], set[int](), dict[str, None]()
    for art in art_of(views.state_of(world)):
        hidden.update(art.generations[art.is_hidden].tolist())
        for layer in art.layers:
            if layer.looks and not (layer.is_backdrop and has_background):
                layers.append(_tile_layer(document, art, layer))
                lost |= {"the animation of a map's tiles": None} if any(look.images[1:] for look in layer.looks) else {}
                lost |= {"the repeating of a map's pictures": None} if any(layer.period) else {}
    bodies = [
        replace(one, options=one.options | {"is_hidden": True}) if one.id in hidden else one for one in document.bodies
    ]
    left_out = [note for note in document.left_out if note != MAP_ART] + list(lost)
    return replace(document, bodies=bodies, left_out=left_out), layers


def _tile_layer(document: Document, art: Art, layer: ArtLayer) -> TileLayer:
    """Describe a layer, without the tiles of bodies that have gone or that have a sprite."""
    tiles: dict[int | None, Any] = {}
    order = np.argsort(layer.owners, kind="stable")
    owners, starts = np.unique(layer.owners[order], return_index=True)
    for owner, own in zip(owners.tolist(), np.split(order, starts[1:]), strict=False):
        body = None if owner < 0 else document.things.get(("bodies", int(art.generations[owner])))
        if owner < 0 or (body and not body.sprite):
            x, y, angle = art.homes[owner].tolist() if body else (0.0, 0.0, 0.0)
            local = ((layer.centers[own] - (x, y)) @ (1, 1j)) * np.exp(-1j * angle)
            centers = np.column_stack([local.real, local.imag]).tolist()
            tiles[body.id if body else None] = centers, layer.indices[own].tolist(), -angle
    looks = [TileLook(look.images[0].pixels, look.size, look.angle, look.opacity) for look in layer.looks]
    is_smooth = any(look.smooth for look in layer.looks)
    return TileLayer(looks, tiles, is_smooth, layer.is_in_front, layer.parallax, layer.parallax_origin)
