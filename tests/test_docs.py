"""Every example in the README and the docs runs, and every link and picture in them leads somewhere."""

import re
import shlex
from pathlib import Path

import pygame
import pytest

from sandbox import Input, Runner
from sandbox.play.loading.catalog import BUNDLED
from sandbox.play.runner.internals import time_control_of

ROOT = Path(__file__).resolve().parents[1]
IMAGES = ROOT / "docs/images"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


EXAMPLES = {f"{page.stem}-{k}": code for page in PAGES for k, code in enumerate(blocks(page, "python"), 1)}
COMMANDS = {page.stem: re.findall(r"^sandbox (.*)", "".join(blocks(page, "sh")), re.MULTILINE) for page in PAGES}


@pytest.fixture(autouse=True)
def window_is_soon_closed(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sandbox.app.screens.thumbnails.save_png", lambda surface, file: None)
    frames = []

    def flip():
        frames.append(1)
        if len(frames) % 20 == 0:
            pygame.event.post(pygame.Event(pygame.QUIT))

    monkeypatch.setattr(pygame.display, "flip", flip)


def scene_of(code):
    Path("example.py").write_text(code, encoding="utf-8")
    return Runner("example.py")


@pytest.mark.parametrize("name", EXAMPLES)
def test_example_runs(name):
    code = EXAMPLES[name]
    if not re.search(r"\(Scene(3D)?\):", code):
        exec(code, {})
        return
    runner = scene_of(code)
    for step in range(120):
        runner.step(Input(keys=["space"] if step == 60 else []))
    time_control_of(runner).draw()
    assert (runner.error, runner.hints) == (None, ())


@pytest.mark.parametrize("page", [page for page, lines in COMMANDS.items() if lines])
def test_commands_work_in_their_order(page, call):
    for line in COMMANDS[page]:
        code, _, err = call(*shlex.split(line))
        assert code == 0, (line, err)


def test_the_tuning_file_suits_its_scene():
    Path("example.toml").write_text(*blocks(ROOT / "docs/scenes.md", "toml"))
    runner = scene_of(EXAMPLES["scenes-1"])
    assert (runner.error, runner.values["slope"], runner.world.gravity.y) == (None, 0.3, -1.62)


def test_a_goal_can_be_scored_in_the_tutorials_game():
    runner = scene_of(EXAMPLES["tutorial-2"])
    for _ in range(300):
        scene = runner.scene
        runner.step(Input(["right"] + ["x"] * ((scene.ball.position - scene.hero.position).length < 1.1)))
    assert runner.scene.goals > 0


def test_the_grappling_hook_swings_and_keeps_its_speed_in_flight():
    runner = scene_of(next(code for code in EXAMPLES.values() if "class Grapple" in code))
    hero = runner.scene.hero
    while hero.position.x < -1 and runner.steps < 200:
        runner.step(Input(["mouse", "right"], cursor=(-2, 9)))
    launch = hero.velocity.x
    assert all(runner.step() for _ in range(30))
    assert (hero.velocity.x, launch > 6, runner.hints) == (pytest.approx(launch), True, ())


def links(page):
    """Return the file and the anchor of each link and picture of a page, except those that lead to the web."""
    found = re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8"))
    return [((page.parent / target).resolve() if target else page, anchor) for target, anchor in found]


def anchors(page):
    """Return the anchor that GitHub gives to each heading of a page."""
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_linked_page_heading_and_picture_exists(page):
    for file, anchor in links(page):
        assert file.exists(), file
        assert not anchor or anchor in anchors(file), (file, anchor)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_picture_has_alt_text(page):
    assert "![](" not in page.read_text(encoding="utf-8")


def test_the_gallery_shows_every_bundled_scene():
    assert {file.stem for file, _ in links(ROOT / "docs/gallery.md") if file.suffix == ".png"} == set(BUNDLED)


def test_the_readme_links_to_every_page():
    assert set(PAGES[1:]) <= {file for file, _ in links(ROOT / "README.md")}


@pytest.mark.parametrize("picture", sorted(IMAGES.glob("*.png")), ids=lambda picture: picture.stem)
def test_picture_is_shown_and_small_and_can_be_remade(picture):
    assert picture in {file for page in PAGES for file, _ in links(page)}
    assert picture.stat().st_size < 100_000
    assert picture.name in (IMAGES / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("scene", sorted(IMAGES.glob("*.py")), ids=lambda scene: scene.stem)
def test_scene_of_a_picture_still_draws(scene, call):
    code, _, err = call("run", str(scene), "--steps", "1", "--png", "picture.png")
    assert code == 0, err


def test_the_race_of_the_second_tutorial_can_be_won_over_the_raft():
    Path("example.level.json").write_bytes((IMAGES / "splash.level.json").read_bytes())
    runner = scene_of(*blocks(ROOT / "docs/drawn_game.md", "py"))
    for _ in range(170):
        x = runner.scene.heroes[1].position.x
        runner.step(Input(["right"] + ["enter"] * (-4.3 < x < -1.8 or 0.8 < x < 3.5)))
    assert (runner.scene.saved["wins"], runner.hints) == ([0, 1], ())


def test_a_player_of_the_second_tutorial_can_swim_out_of_the_pool():
    Path("example.level.json").write_bytes((IMAGES / "splash.level.json").read_bytes())
    runner = scene_of(*blocks(ROOT / "docs/drawn_game.md", "py"))
    hero = runner.scene.heroes[1]
    hero.position = (-3, 2.8)
    assert all(runner.step() for _ in range(50))
    assert hero.position.y < 1.2
    for step in range(100):
        runner.step(Input(["left"] * (hero.position.x > -4.5) + ["enter"] * (step % 30 < 22)))
    assert (hero.position.x < -4, hero.position.y > 2.7) == (True, True)
