import math

import numpy as np

from sandbox import Box, Canvas, Hinge, Polygon, Scene, Sprite, Vec2, tunable

# The ledges, the coins and the start are in platformer.level.json. Press F2 to move them with the mouse.
TILES = r"""
    #                                     R                                          #
    #                                                                      W         #
    #                                                                                #
    #                                                                                #
    #                                                                                #
    #              !              !                  !  c                            #
    #             ######LLL      #####                 ####                       F  #
    #             ######         #####         #################PP#B        ##########
    #             ######         #####         ####################         ##########
    #             ######         #####         ####################         ##########
    #       /#\   ######         #####         ####################         ##########
    ####################         #####         ####################         ##########
    ####################         #####         ####################         ##########
"""
ART = "../assets/sprites"
HERO = {side: Sprite.animations(f"{ART}/hero_sheet.json", 1.05, flip=side < 0) for side in (-1, 1)}
SUN, CLOUD, GRASS = Sprite(f"{ART}/sun.png", 5), Sprite(f"{ART}/cloud.png", 5), Sprite(f"{ART}/grass.png", 1)
X = np.arange(-40, 80, 0.3)
RIDGES = {  # The outline of each ridge of hills, by its colour and its parallax.
    ("#7a62a8", 0.15): 2.8 * abs(np.sin(X / 4.3)) - 1.6 * abs(np.sin(X / 1.9 + 1)) - 1.2,
    ("#5a5094", 0.3): np.sin(X / 3.1) + 0.5 * np.sin(X / 1.3) - 0.6,
    ("#41417a", 0.55): 0.7 * np.sin(X / 3.7) + np.arange(len(X)) % 2 * (0.8 + 0.3 * np.sin(5 * X)) - 0.9,
}
EARTH = "#262640"
LEGEND = {
    "#": {"color": EARTH},
    "/": {"shape": Polygon([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5)]), "color": EARTH},
    "\\": {"shape": Polygon([(-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5)]), "color": EARTH},
    "L": {"shape": Box(1, 0.4, center=(0, 0.3)), "kind": "kinematic", "color": "#c3cde0"},
    "P": {"shape": Box(1, 0.8, center=(0, -0.1)), "color": "#e6bc6d"},
    "c": {"kind": "dynamic", "mass": 40, "angular_drag": 3, "sprite": Sprite(f"{ART}/crate.png", 1), "tag": "crate"},
    "F": {
        "shape": Box(1, 9, center=(0, 4)),
        "sensor": True,
        "sprite": Sprite(f"{ART}/flag.png", 1.2, center=(0.5, 0.7)),
        "tag": "flag",
    },
    # These symbols only mark places: the checkpoints, the rope's top, the winch and the bridge's hinge.
    **dict.fromkeys("!RWB"),
}
SPAN = 8.9


class Platformer(Scene):
    """Run, jump and swing to the flag.

    Left and Right run, Space jumps, and Down drops through a ledge. Something heavy belongs on the plate.
    """

    jump_height = tunable(2.5, 1, 5, unit="m")
    time_to_apex = tunable(0.38, 0.2, 0.8, unit="s")
    run_speed = tunable(7.0, 2, 14, unit="m/s")
    time_to_speed = tunable(0.12, 0.02, 1, unit="s")
    air_control = tunable(0.6, 0, 1)
    coyote_time = tunable(0.1, 0, 0.4, unit="s")
    jump_buffer = tunable(0.1, 0, 0.4, unit="s")

    def build(self) -> None:
        world = self.world
        self.tiles = tiles = world.add_level(TILES, LEGEND)
        self.checkpoint = self.level.points("start")[0]
        self.hero = world.add_character(self.checkpoint, size=(0.6, 1.4), sprite=HERO[1]["idle"].at(0))
        self.facing = 1
        (self.lift,), (self.plate,), (self.crate,) = (tiles.bodies(symbol) for symbol in "LPc")
        self.lift_start = self.lift.position

        top = tiles.points("R")[0]
        self.rope = world.add_rope([top, top - (0, 5.5)], end="free", radius=0.06, mass=6, drag=0.2, collides_with=())
        self.grip: Hinge | None = None
        self.can_grip = self.after(0)

        pivot, winch = tiles.points("B")[0] + (-0.4, 0.35), tiles.points("W")[0]
        self.bridge = world.add_body(
            Box(SPAN, 0.3, center=(SPAN / 2, 0)), position=pivot, angle=-1.3, mass=200, color="#b9855a"
        )
        world.add_hinge(None, self.bridge, pivot, limits=(0, 1.3))
        self.chain = world.add_rope([winch, self.bridge.to_world((SPAN - 1, 0))], end=self.bridge, collides_with=())
        self.chain_range = ((winch - pivot - (SPAN - 1, 0)).length, self.chain.length)

        earth = {tile for symbol in "#/\\" for tile in tiles.points(symbol)}
        self.turf = [(tile + (0, 0.5), 0.0) for tile in tiles.points("#") if tile + (0, 1) not in earth]
        for ramp, rise in (("/", 1), ("\\", -1)):
            self.turf += [(tiles.points(ramp)[0] + (x, rise * x), rise * math.pi / 4) for x in (-0.15, 0.15)]
        self.coins, self.all_coins, self.won_at = 0, list(world.bodies.tag).count("coin"), 0.0
        self.camera.frame((0, 0), (23, 13))
        self.camera.follow(self.hero, within=(tiles.low, tiles.high))

    def tune(self) -> None:
        hero = self.hero
        hero.jump_height, hero.time_to_apex, hero.run_speed = self.jump_height, self.time_to_apex, self.run_speed
        hero.time_to_speed, hero.air_control = self.time_to_speed, self.air_control
        hero.coyote_time, hero.jump_buffer = self.coyote_time, self.jump_buffer

    def update(self) -> None:
        self.lift.move_to(self.lift_start + Vec2(3, 0) * (1 - math.cos(1.1 * self.time)))
        self.work_the_winch()
        self.steer()
        self.animate()
        for touch in self.world.events.began.of(self.hero, "coin"):
            touch.b.remove()
            self.coins += 1
            self.sound("coin")
        if self.world.events.began.of(self.hero, "flag") and not self.won_at:
            self.won_at = self.time
            self.sound("win")
        for point in self.tiles.points("!"):
            if (point - self.hero.position).length < 2.5:
                self.checkpoint = point + (0, 0.2)
        for body, home in ((self.hero, self.checkpoint), (self.crate, self.tiles.points("c")[0])):
            if body.position.y < -3:
                body.position, body.velocity = home, (0, 0)
                self.sound("lose", volume=0.5, pitch=1.5)

    def steer(self) -> None:
        hero, run = self.hero, self.input.stick.x
        if run:
            self.facing = 1 if run > 0 else -1
        if self.grip and self.grip.alive:
            hero.apply_force((3 * hero.mass * run, 0))
            if not self.input.pressed("space"):
                return
            self.grip.remove()
            self.can_grip = self.after(0.6)
            hero.jump()
        if self.input.stick.y < -0.5:
            hero.drop_through()
        if hero.move(run, self.input.held("space")):
            self.sound("jump", volume=0.6)
        near = [body for body in self.world.at(hero.position + (0, 0.2), reach=0.45) if body in self.rope[8:]]
        if near and self.can_grip.done:
            self.grip = self.world.add_hinge(near[-1], hero, near[-1].position)

    def animate(self) -> None:
        if self.grip and self.grip.alive:
            pose = "hang"
        elif self.hero.grounded:
            pose = "walk" if self.input.stick.x else "idle"
        else:
            pose = "jump" if self.hero.velocity.y > 0 else "fall"
        self.hero.sprite = HERO[self.facing][pose].at(self.time)

    def work_the_winch(self) -> None:
        contacts = self.world.contacts
        is_pressed = self.plate in contacts.a or self.plate in contacts.b
        self.plate.color = "#79b8a0" if is_pressed else "#e6bc6d"
        shortest, longest = self.chain_range
        self.chain.length = min(max(self.chain.length + (-4 if is_pressed else 6) * self.world.dt, shortest), longest)

    def draw(self, canvas: Canvas) -> None:
        canvas.background("#1d2470", bottom="#ff9a94")
        canvas.image(SUN, (-5.5, 3.2), behind=True, parallax=0.05)
        for k in range(8):
            place = ((9 * k + 0.1 * self.time) % 72 - 27, 4.2 + 1.5 * math.sin(2.4 * k))
            canvas.image(CLOUD, place, width=4 + k % 3, opacity=0.16, behind=True, parallax=0.1)
        for (color, parallax), heights in RIDGES.items():
            outline = np.vstack([(X[0], -40), np.column_stack([X, heights]), (X[-1], -40)])
            canvas.polygon(outline, color=color, behind=True, parallax=parallax)
        for place, angle in self.turf:
            canvas.image(GRASS, place, angle=angle)
        coins = f"{self.coins} of {self.all_coins} coins"
        canvas.text(
            f"{coins}   {self.won_at or self.time:.1f} s", (canvas.size.x - 16, 12), size=20, align="right", screen=True
        )
        if self.won_at:
            canvas.text("You made it", (canvas.size.x / 2, 60), size=36, align="center", screen=True)
            canvas.text("R tries for a better time", (canvas.size.x / 2, 110), align="center", screen=True)
