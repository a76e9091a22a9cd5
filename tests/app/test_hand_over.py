"""The button that exports a project for Godot."""


def test_the_button_writes_a_project_and_lists_what_it_left_out(driver, write_scene, tmp_path):
    playing = driver.open(write_scene())
    playing.click("Share").click("Export to Godot").frames(2)
    (folder,) = tmp_path.glob("exports/drop-*")
    assert '[node name="box" type="RigidBody2D"' in (folder / "main.tscn").read_text()
    assert ("NOT CARRIED OVER" in playing.screen, "update()" in playing.screen) == (True, True)
    assert "It starts where this run was" in playing.screen
    assert "Save as a scene" in playing.click("Back").frames(2).screen
