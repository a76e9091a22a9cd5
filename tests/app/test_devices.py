"""Tests of sound and gamepads."""

import wave
from types import SimpleNamespace

import numpy as np
import pygame
import pytest

from sandbox.app.devices.speaker import RATE, Speaker


@pytest.fixture
def heard(monkeypatch):
    """Yield a list that collects each sound that the speaker loads to play."""
    sounds, load = [], Speaker._load
    monkeypatch.setattr(Speaker, "_load", lambda *arguments: sounds.append(load(*arguments)) or sounds[-1])
    monkeypatch.setattr(
        "sandbox.app.devices.speaker.functools", SimpleNamespace(lru_cache=lambda maxsize: lambda load: load)
    )
    yield sounds
    pygame.mixer.quit()


def noisy(write_scene, sound):
    return write_scene(("self.presses += ", f"self.input.pressed('space') and self.sound({sound}); self.presses += "))


def test_a_file_is_played_once_at_its_pitch_and_not_while_scrubbing_or_muted(driver, write_scene, heard, tmp_path):
    with wave.open(str(tmp_path / "scenes/a.wav"), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((9000 * np.sin(np.arange(60 * RATE) * 440 * 2 * np.pi / RATE)).astype("<i2").tobytes())
    driver.open(noisy(write_scene, "'a.wav', pitch=2")).frames(3).key(pygame.K_SPACE).frames(9)
    spectrum = np.abs(np.fft.rfft(pygame.sndarray.array(heard[0])[:, 0], RATE))
    assert (len(heard), spectrum.argmax(), pygame.mixer.get_busy()) == (1, 880, True)
    for _ in range(12):
        driver.key(pygame.K_COMMA).frames()
    assert len(heard) == 1
    driver.key(pygame.K_RETURN).frames(20)
    assert len(heard) == 2
    driver.key(pygame.K_q).key(pygame.K_p).key(pygame.K_SPACE).frames(5)
    assert (len(heard), driver.scene.presses) == (2, 2)


def test_with_no_audio_device_it_is_silent(driver, write_scene, heard, monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "none-such")
    driver.open(noisy(write_scene, "'win'")).key(pygame.K_SPACE).frames(5)
    assert (heard, driver.scene.presses, driver.runner.error, driver.app.play_screen.notices.message) == (
        [],
        1,
        None,
        "",
    )


def test_a_file_that_is_no_sound_gets_a_message(driver, write_scene, heard, tmp_path):
    (tmp_path / "a.ogg").write_text("not a sound")
    assert "Cannot play" in driver.open(noisy(write_scene, "'a.ogg'")).key(pygame.K_SPACE).frames(5).screen


def test_a_gamepad_presses_keys_and_tilts_the_stick_until_it_is_unplugged(driver, write_scene):
    def tilt(share):
        return driver.post(
            pygame.CONTROLLERAXISMOTION, instance_id=0, axis=pygame.CONTROLLER_AXIS_LEFTY, value=int(32767 * share)
        ).frames(2)

    driver.open(write_scene())
    for kind in (pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP):
        driver.post(kind, instance_id=0, button=pygame.CONTROLLER_BUTTON_A)
    assert driver.frames(4).scene.presses == 1
    assert tilt(0.15).scene.input.stick == (0, 0)
    assert (tilt(-0.5).scene.input.stick, driver.scene.input.held("up")) == (pytest.approx((0, 0.4), abs=1e-3), False)
    assert (tilt(-1).scene.input.stick, driver.scene.input.held("up")) == ((0, 1), True)
    assert driver.post(pygame.CONTROLLERDEVICEREMOVED, instance_id=0).frames(2).scene.input.stick == (0, 0)
