"""Tests of reading and enlarging the plots under the viewport."""

import re

import numpy as np
import pygame
import pytest

from sandbox.render.charts import Curve, draw_chart

RAMP = """
from sandbox import Circle, Scene, tunable


class Ramp(Scene):
    slope = tunable(2.0, 0, 9)

    def build(self):
        self.world.add_body(Circle(1), gravity_scale=0)

    def update(self):
        self.plot("Height, m", self.slope * (self.time + self.world.dt))
        self.plot("Other", 1)
"""


@pytest.fixture
def ramp(driver, write_scene):
    return driver.open(write_scene(name="ramp", source=RAMP)).frames(30, 0.1).key(pygame.K_p).frames(2)


def hover(driver, offset):
    """Point at the first plot, and return the time that its readout gives, or None."""
    driver.move(driver.place_of("Height, m") + offset).frames()
    return (match := re.search(r"at ([\d.]+) s", driver.screen)) and float(match[1])


def test_hovering_reads_the_time_and_the_value_but_not_beyond_the_curve(ramp):
    time = hover(ramp, (110, 40))
    assert 1 < time < 3
    assert float(re.search(r"at [\d.]+ s +([\d.]+) m", ramp.screen)[1]) == pytest.approx(2 * time, abs=0.011)
    assert hover(ramp, (400, 40)) is None


def test_hovering_reads_the_earlier_run_too(ramp):
    ramp.key(pygame.K_i).frames().runner.set(slope=5)
    while ramp.frames().viewport.time.goal is not None:
        pass
    time = hover(ramp, (250, 40))
    values = re.search(r"this run ([\d.]+) m earlier run ([\d.]+) m", ramp.screen).groups()
    assert [*map(float, values)] == pytest.approx([5 * time, 2 * time], abs=0.01)


@pytest.mark.parametrize("has_gaps", [False, True])
def test_a_line_bridges_missing_values_unless_its_curve_has_gaps(has_gaps):
    surface = pygame.Surface((300, 100))
    curve = Curve(np.arange(5.0), np.array([0, 1, np.nan, 1, 0]), 0xFF0000, has_gaps=has_gaps)
    axes = draw_chart(surface, surface.get_rect(), [curve], 11, {})
    reds = pygame.surfarray.array_red(surface).max(axis=1) > 100
    assert [reds[round(axes.pixel(x, 0)[0])] for x in (0.5, 2, 3.5)] == [True, not has_gaps, True]


def test_a_click_enlarges_a_plot_whose_span_can_then_be_chosen(ramp):
    probes, height = ramp.app.play_screen.probes, ramp.viewport.box.height
    ramp.click("Height, m", (100, 40))
    assert "Other" not in ramp.screen
    assert ramp.viewport.box.height < 0.6 * height
    ramp.click("30 s")
    assert (probes.axis().start, probes.axis().end) == (0, 30)
    assert "Other" in ramp.click("Height, m", (100, 40)).screen
    assert (ramp.viewport.box.height, probes.axis().end) == (height, 10)
