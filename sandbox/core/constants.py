"""The tuned numbers of the step, with their units and reasons. A few that only one module knows of are in that."""

import math

# Collision

SPECULATIVE_MARGIN = 0.01
"""m. Each shape reaches this far ahead, so a contact exists a step before it is needed."""
MAX_MARGIN_TURN = 0.15
"""rad a step. Up to this, a shape's margin covers its spin. A faster one is turned as it is swept."""
SWEEP_TOLERANCE = 0.001
"""m. A sweep has arrived once the gap is this small."""
SWEEP_ROUNDS = 12
SPIN_ROUNDS = 24
"""Rounds of a sweep that turns, and as many again for each half turn in the step."""
MAX_SPIN_ROUNDS = 2000
GHOST_TOLERANCE = 0.005
"""m. Neighbouring shapes that are out of line by less than this count as one smooth surface."""
GHOST_SPEED = 0.02
"""m/s. Between loose bodies, such as a row of crates, seams are looked for only above this speed."""
LEDGE_DEPTH = 0.005
"""m. A body that is deeper than this in a one-way shape is on its way through."""
TOUCH_RELEASE = 0.005
"""m. Shapes begin to touch within `SWEEP_TOLERANCE` and end beyond this, so that a tremor makes no events."""
FACE_TOLERANCE = 0.0005
"""m. A rival face must be this much better to be chosen, so that round-off cannot flip a resting contact."""
REUSE_STEPS = 8
"""Two faces at rest are clipped again after this many steps."""
REUSE_TURN, REUSE_SLIP = 2e-4, 2e-4
"""They are at rest if in a step they turn by fewer radians, and slip by less of the length that they share."""
SIZE_CLASS_RATIO = 4.0
"""Each level of the grid holds shapes up to this many times the size of those in the level below."""

# Impacts

BOUNCE_TIME = 0.05
"""s. A hit is too slow to bounce if what presses its bodies together would give that speed in this time."""
BOUNCE_SPEED = 0.5
"""m/s. The highest that this threshold gets, which is about its value on a floor on Earth."""
LEAST_BOUNCE_SPEED = 0.005
"""m/s. The lowest that it gets, where nothing presses. An island can sleep at this speed."""
SIDEWAYS_PRESSING = 0.1
"""A force that acts along a contact counts as pressing with this share of it. That spares a pile many tiny bounces."""
SKIM_SPEED = 0.2
"""m/s. A body that moves its own radius in a step is turned by scenery at each such touch, to follow a curve."""
IMPACT_ROUNDS = 16
"""Rounds that the impact pass always gets. What is left over is caught, without a bounce, by the contacts."""
SPARE_IMPACTS = 512
"""Impacts allowed after those rounds: enough for a long cradle, and cheap in a collapsing pile."""
FLAT_GAP = 0.002
"""m. A face whose far corner is this close at an impact lands flat."""
BOUNCE_ROUNDS = 5
"""Most tries at the impulse that makes a jointed body bounce. Two are enough unless a limit takes hold or lets go."""
MAX_BOUNCES = 4
"""A jointed contact that closes more often in one step is rattling in a wedge, and would gain speed each time."""
BOUNCE_BUDGET = 4000
"""Blocks of joints that may be solved for bounces between two substeps."""

# Contacts

CONTACT_CYCLES = 100 / 480
"""Contact frequency times the substep: 100 Hz at the defaults. At 0.25 stacks ring."""
CONTACT_DAMPING = 20.0
"""Damping ratio. Heavy, so that overlap oozes out and never springs out."""
PUSH_OUT_SPEED = 0.3
"""m/s. The fastest that a contact which is solved as a joint parts overlapping bodies."""
DEEP_SPEED = 0.4
"""m/s. Overlap is deep once a soft contact would push out faster than this, which is 26 mm at the defaults."""
MAX_BIAS = 3.0
"""m/s. The most that a soft contact asks for, its load included. That limits the force with which it is crushed."""
SEPARATION_SPEED = 3.0
"""m/s. Deep overlap is undone by moving the bodies, at up to this speed."""
LEAST_DEEP = 0.004
"""m. Overlap also counts as deep once it passes a small shape's core, but never below this."""
SEPARATION_COMPLIANCE = 0.1
"""The softness of that move. With it, contacts that cannot all be opened agree on a middle."""
SEPARATION_PASSES, SEPARATION_ROUNDS = 6, 4
"""Passes over the contacts in one round of that move, and the most rounds. After each round, the joints follow."""
SEPARATION_BUDGET = 8000
"""Contacts. Further rounds are taken only while all rounds together visit fewer."""
CROWDED_CONTACTS, MAX_SEPARATIONS = 6, 30
"""The most deep contacts that a body in a crowd keeps: for the substeps, and for being moved."""
WALL_MASS_RATIO = 4.0
"""A free body keeps turning against what it touches if it is this many times as heavy."""
COLORS = 64
"""One bit each. A constraint that finds none free gets a block to itself."""
SCRAMBLE_ABOVE = 64
"""Contacts. Fewer would leave the scrambled colours half empty, and are too few to need them."""
BATCH_SIZE = 1024
"""Contacts that are coloured and packed together. Their rows fit a core's own cache, and few lanes stay empty."""
CONTACTS_AHEAD = 20
"""A pass over the contacts fetches the one that is so many rows on."""

# Joints

JOINT_CORRECTION = 0.5
"""The share of its error that a directly solved joint or a tether removes in one substep."""
JOINT_CORRECTION_SPEED = 20.0
"""m/s. The cap on that, so that a body moved far from its joint is pulled back and not flung."""
NOTABLE_ERROR, NOTABLE_CONTACT_ERROR = 1e-3, 1e-4
"""m or rad. `CORRECTION_ENERGY` is checked only above this error: in a system without contacts, and with them."""
CORRECTION_ENERGY = 2.0
"""J/kg. Correcting the errors of its joints may give a system this much energy in a substep, if there are contacts."""
JOINT_REGULARISATION = 1e-9
"""Added to the diagonal, as a share of it, so that redundant joints still have one solution."""
CLOTH_COMPLIANCE = 1e-3
"""The same for a link of cloth. A taut row that could not stretch at all would carry any force at a touch."""
ITERATED_CYCLES = 0.25
"""Frequency times the substep for joints that are iterated."""
ITERATED_DAMPING = 2.0
UPDATES_PER_JOINT = 20
"""An island is solved directly if factorising takes this many updates a joint, or `FREE_UPDATES` in all."""
FREE_UPDATES = 20_000
MAX_DIRECT_FABRIC = 600
"""Links. A larger cloth is iterated without asking what factorising it would cost."""
HEAVY_RATIO = 30.0
"""A contact is heavy if its load is this many times the mass of its lighter body."""
HEAVY_SPEED = 0.2
"""m/s. A mass that arrives at this speed counts twice towards that load, at double the speed three times, and so on."""
HEAVIER = 1.5
"""Only a mass that is this many times that of a body is a load for it, so that piles of like bodies pay nothing."""
LOOSE_CONTACTS = 4
"""A body with more contacts than this is inside a pile, and carries only what is `HEAVY_RATIO` times as heavy."""
LOAD_PATH = 4
"""A load is followed through at most this many light bodies."""
DEMOTED_ACCELERATION = 10.0 * HEAVY_RATIO
"""m/s^2. A contact that leaves the direct solve keeps at most this force for each kilogram of its bodies."""
MAX_LEVERAGE = 5.0
"""A direct contact may give this many times the impulse that goes into the heavy bodies of its system."""
LONE_LEVERAGE = 2.0
"""A direct contact may also give this many times the impulse that would stop its own two bodies."""
DRIVEN_SPEED = 0.5
"""m/s. Speed that is gained, or given by iterated constraints, counts towards `MAX_LEVERAGE` only up to this."""
WEDGE_SOLVES = 3
"""Most times in one pass that contacts which give more are softened."""
DIRECT_CONTACTS_PER_BODY = 24
MAX_DIRECT_CONTACTS = 1024
DIRECT_CONTACT_ALLOWANCE = 4
"""Heavy contacts may make a factorisation cost this many times its usual budget."""
DIRECT_CONTACT_COMPLIANCE = 0.01
"""Their softness, against the mass that they bear. It shares out the load among those that are redundant."""
MAX_TENSION_BURDEN = 1e4
"""Tension counts as at most this many times a body's mass. Presses can raise it, and would stiffen without end."""
PIN_CLEARANCE = 0.25
"""A link is pushed at least this share of its length from a pinned end. Nearer, the lever would fling the other end."""
PUSH_OUT_LOAD = 15.0
"""N/kg. A direct contact undoes overlap more slowly once its force is above this, for the mass that bears on it."""
CREEP_SPEED = 1e-4
"""m/s. The fastest that a heavy contact slips while it should stick."""
FREE_SOLVES, CATCHING_SOLVES = 2, 1
"""How often a pass may solve again to find which limits and motors hold: first freely, then with none letting go."""
FREE_CONTACT_SOLVES, CATCHING_CONTACT_SOLVES = 6, 6
"""The same for a system with contacts, whose rows change far more often."""
LARGE_SYSTEM = 2000
"""Blocks. A larger system with heavy contacts can afford only two solves in a pass."""
HARMLESS_SPEED = 0.1
"""m/s. A relax pass that changes no body's velocity by more is not checked for the work that it does."""
WARM_START_SPEED = 3.0
"""m/s. A system whose warm start changes a body's speed by more is solved once before its contacts see that."""
ACTIVE_SET_SPEED = 1e-4
"""m/s or rad/s. A limit or a motor takes hold when it is violated at this speed."""
TENSION_MEMORY = 0.9
"""The share of its peak tension that a joint remembers from one substep to the next."""
FREE_TENSION = 0.02
"""Tension that needs no damping, in units of mass x length / substep^2. Without it a pendulum runs down."""
PEG_MEMORY = 0.95
"""The share of its turning that a link on a peg keeps undamped from one substep to the next, so that the rope runs."""
TENSION_RETRIES = 2
EXPLICIT_SPRING_LIMIT = 0.5
"""A spring slower than this many radians a substep is a plain force, which keeps its energy."""
PULLEY_CLEARANCE = 0.02
"""The share of a pulley's rope that each side keeps. At the wheel itself, the rope would have no direction."""
SINGLE_BREAKS = 3
"""Times in a step that only an island's most overloaded joint breaks, which may relieve the rest."""
BREAK_ROUNDS = 6
"""Most times that a step is solved again without its broken joints, so that they do not stop what broke them."""

# Soft bodies

AREA_CYCLES = 0.2
"""Frequency times the substep for the spring that keeps an area."""
AREA_DAMPING = 8.0
"""With less, a heavy load would bounce on it ever higher."""
AREA_SPEED = 3.0
"""m/s. The fastest that it moves the rim of a soft body that was squeezed."""
CREASE_PITCH = 0.15
"""A kink in a rim rings at this many times the body's frequency, for each particle."""
MAX_CREASE_TURN = 0.6
"""rad a substep. That spring is explicit."""

# Air

AIR_DENSITY = 1.2
"""kg/m³, for the pressure of wind on cloth in 3D."""

# The grab

GRAB_RATE = 2 * math.pi * 10
"""rad/s. The natural frequency of the critically damped spring between the cursor and what it holds."""
GRAB_STALL_ACCELERATION = 60.0
"""m/s^2. The grab's strength while its body stands still: firm, but not enough to crush what is in the way."""
GRAB_STALL_SPEED = 0.3
"""m/s. Slower than this counts as still. Strength that followed every tremor would keep a taut rope humming."""
GRAB_ACCELERATION_GAIN = 60.0
"""1/s. Strength gained per m/s of the held body's speed, so that it keeps up with a quick hand."""
GRAB_ACCELERATION = 900.0
"""m/s^2. The most it can gain."""
GRAB_HAND_MASS = 0.25
"""While held, a jointed body is at least this share of its island's mass."""
GRAB_SPIN_DRAG = 6.0
"""1/s. A body held off-centre settles instead of swinging for ever."""

# Sleep

SLEEP_PERIOD = 0.25
"""s between looks. An island sleeps after two calm periods."""
SLEEP_SPEED = 0.005
"""m/s. No point of a calm island moves faster."""
SLEEP_DECAY = 0.9
"""Its second period must be this much calmer than its first, so that slow, steady motion goes on."""
DEAD_SPEED = 1e-4
"""m/s. Below this, motion need only not be growing."""

# Threads

PAIRS_PER_THREAD = 2000
"""With fewer, waking a thread costs more than it saves."""
USUAL_THREADS = 4
"""The most that are used unless more are asked for. A third of a step cannot be shared."""
MAX_PARTS = 32
PAIR_GRAIN, BODY_GRAIN = 256, 512
"""The least that is worth handing to another thread."""
PATIENCE = 2000
"""Looks at a signal, which take a microsecond or two in all, before a waiting thread offers its core to others."""

# Limits

DIVERGED = 1e12
"""m, m/s or rad/s. A value past this, like NaN, fails the step."""
FREE_EFFORT, EFFORT_PER_SHAPE = 3_000_000, 500
"""Looks at pairs that a step may take to follow fast shapes. A million take about a tenth of a second."""
MAX_CELL_MATES = 100_000_000
"""The same for pairs that share a cell of the grid. A crowd of one group lists none, but each is still looked at."""
HIDDEN = 1e-6
"""The share of the probe that a neighbour must reach into, so that round-off cannot hide a true contact."""
SKIN = 2e-4
"""m. A point stays this far outside a wall, which is more than float32 can blur within a kilometre."""
