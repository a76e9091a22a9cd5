"""An edit may turn a 2D scene into a 3D one while the window is open."""

from sandbox.play import resources


def test_a_2d_tool_is_put_down_even_if_the_view_is_framed_before_the_next_frame(driver, write_scene):
    file = write_scene()
    driver.open(file).move((400, 300)).frames()
    driver.viewport.tools.choose("delete")
    file.write_text((resources.SCENES / "flag.py").read_text(encoding="utf-8"), encoding="utf-8")
    while not driver.runner.poll():
        pass
    driver.viewport.frame_everything()
    driver.frames(2)
    assert len(driver.runner.world.gravity) == 3
    assert driver.viewport.tools.tool == "grab"
