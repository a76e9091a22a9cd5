import math
from pathlib import Path
from typing import Any

from sandbox import Canvas, Scene, Vec2, tunable

# Open the map in Tiled, and save it while this runs. The tiles have their own collision shapes and masses.
MAP = Path("../assets/sprites/cavern.tmx")
LEGEND: dict[str, dict[str, Any]] = {  # The layers that are not named here are only drawn.
    "Ground": {},
    "Lava": {"sensor": True, "tag": "lava"},
    "gem": {"sensor": True, "tag": "gem"},
    "crate": {"kind": "dynamic"},
    "boulder": {"kind": "dynamic"},
    "pod": {"kind": "dynamic", "mass": 4, "fixed_rotation": True, "friction": 0.1},
}


class Cavern(Scene):
    """Fly through a cave that was made in Tiled.

    The arrows fly the pod. Collect every gem, and keep out of the lava.
    """

    thrust = tunable(22.0, 8, 50, unit="m/s²")
    drag = tunable(1.5, 0, 5, unit="1/s")
    bounciness = tunable(0.4, 0, 1)

    def build(self) -> None:
        self.map = self.world.add_level(MAP, LEGEND)
        self.pod = self.map["pod"]
        self.pod.gravity_scale = 0  # It hovers until the first key is pressed.
        self.won_at = 0.0
        self.camera.frame((0, 0), (26, 14.6))
        self.camera.follow(self.pod, within=(self.map.low, self.map.high))

    def tune(self) -> None:
        self.pod.drag, self.pod.restitution = self.drag, self.bounciness

    def update(self) -> None:
        pod, stick = self.pod, self.input.stick
        if stick.length:
            pod.gravity_scale = 1
            pod.apply_force(stick * self.thrust * pod.mass)
        pod.angle += (-0.4 * stick.x - pod.angle) * 0.15
        for touch in self.world.events.began.of(pod, "gem"):
            touch.b.remove()  # Its picture goes with it.
            self.won_at = 0.0 if self.map.bodies("gem") else self.time
            self.sound("win" if self.won_at else "coin")
        if self.world.events.began.of(pod, "lava"):
            pod.position, pod.velocity, pod.gravity_scale = self.map.points("pod")[0], (0, 0), 0
            self.sound("lose", volume=0.5, pitch=1.5)

    def draw(self, canvas: Canvas) -> None:
        pod, gems = self.pod, len(self.map.points("gem"))
        power = 0.45 if not pod.gravity_scale else 0.9 * (self.input.stick.length > 0 <= self.input.stick.y)
        length = power * (1 + 0.2 * math.sin(50 * self.time))
        for color, size in (("#ff8a3ed0", 1), ("#ffe9a8", 0.55)) if power else ():
            flame = (Vec2(-0.16 * size, -0.5), Vec2(0, -0.5 - length * size), Vec2(0.16 * size, -0.5))
            canvas.polygon([pod.to_world(corner) for corner in flame], color=color)
        score = f"{gems - len(self.map.bodies('gem'))} of {gems} gems   {self.won_at or self.time:.1f} s"
        canvas.text(score, (canvas.size.x - 16, 12), size=20, align="right", screen=True)
        if self.won_at:
            canvas.text("You found them all", (canvas.size.x / 2, 60), size=36, align="center", screen=True)
