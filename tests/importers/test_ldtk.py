"""Levels of LDtk become the bodies that the editor shows."""

import pytest
from shapely import box

from tests.importers.maps import covers, ldtk, load, write


@pytest.mark.parametrize("name", ["map.ldtk", "map.json"])
def test_each_value_of_an_int_grid_is_a_key(name):
    world, level = load(write(name, ldtk()), {"Walls": {}, "Walls:ladder": {"sensor": True}, "Mob": {}})
    assert set(level.keys) == {"Walls", "Walls:1", "Walls:2", "Walls:ladder", "Entities", "Chest", "prize", "Mob"}
    assert covers(level.bodies("Walls:1"), box(0, 0, 2, 1))
    assert (level.points("Walls:2"), level["Walls:2"].sensor) == ([(2.5, 1.5), (2.5, 0.5)], True)
    assert (len(world.bodies), level.points("Mob"), level.high) == (2, [], (3, 2))


def test_an_entity_is_placed_by_its_pivot_and_has_its_fields():
    chest = load(write("map.ldtk", ldtk()), {"prize": {"kind": "dynamic"}}, origin=(10, 0))[1]["Chest"]
    assert covers([chest], box(10.5, 1, 12.5, 1.8))
    assert (chest.mass, chest.data) == (5, {"loot": ["key", "gem"], "patrol": [(13, 1.5)], "Friction": None})
    assert (chest.sprite.width, chest.sprite.height, chest.sprite.region) == (2, 0.8, (30, 0, 10, 10))


def test_a_level_is_found_by_name_in_a_world_and_in_a_file_of_its_own():
    project = ldtk()
    first, second = project.pop("levels")
    write("map/Second.ldtkl", second)
    outside = {"identifier": "Second", "layerInstances": None, "externalRelPath": "map/Second.ldtkl"}
    project["worlds"] = [{"identifier": "A", "levels": [first]}, {"identifier": "B", "levels": [first, outside]}]
    file = write("map.ldtk", project)
    assert load(file, name="Second")[1].points("Walls") == [(0.5, 1.5)]
    assert len(load(file, name="B/First")[1].points("Walls")) == len(load(file)[1].points("Walls")) == 4
    with pytest.raises(ValueError, match='2 levels named "First"; choose from A/First, B/First'):
        load(file, name="First")
    with pytest.raises(ValueError, match='no levels named "Third"; choose from First, First, Second'):
        load(file, name="Third")
