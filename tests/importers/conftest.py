import pytest

from tests.importers.maps import write_tileset


@pytest.fixture(autouse=True)
def folder_with_a_tileset(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_tileset()
