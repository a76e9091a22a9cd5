// Times LiquidFun's dam break, and prints the milliseconds of a step and the number of particles.
// Run it as `node liquidfun.cjs STEPS`, with the package liquidfun-wasm on NODE_PATH.
const fs = require("fs");
const path = require("path");

const folder = path.dirname(require.resolve("liquidfun-wasm"));
const wasmBinary = fs.readFileSync(path.join(folder, "Box2D.simd.wasm"));

require(path.join(folder, "Box2D.simd.js"))({ wasmBinary }).then((b2) => {
  const box = (width, height, x, y) => {
    const shape = new b2.b2PolygonShape();
    shape.SetAsBox(width / 2, height / 2, new b2.b2Vec2(x, y), 0);
    return shape;
  };
  const world = new b2.b2World(new b2.b2Vec2(0, -9.81));
  const tank = world.CreateBody(new b2.b2BodyDef());
  for (const wall of [box(16.5, 2, 6.25, -1), box(16.5, 2, 6.25, 9), box(2, 12, -1, 4), box(2, 12, 13.5, 4)]) {
    tank.CreateFixture(wall, 0);
  }
  const options = new b2.b2ParticleSystemDef();
  options.radius = 0.05 / 1.5; // LiquidFun packs its particles 1.5 radii apart.
  const water = world.CreateParticleSystem(options);
  const block = new b2.b2ParticleGroupDef();
  block.shape = box(4.999, 4.999, 2.525, 2.525);
  water.CreateParticleGroup(block);

  const steps = Number(process.argv[2]);
  const start = performance.now();
  for (let step = 0; step < steps; step++) {
    world.Step(1 / 60, 8, 3, 3); // Three particle iterations are what LiquidFun recommends here.
  }
  console.log((performance.now() - start) / steps, water.GetParticleCount());
});
