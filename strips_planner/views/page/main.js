// The heading and the controls, which move every panel together.

const slider = byId("slider");
const LONGEST_PLAY = 60; // seconds; a longer run is played faster
let replay = null, panels = null, drawn = null, planViews = [], now = 0, playing = null;

// Draw a run. The live page does so again as the run grows.
function show(data) {
  const same = replay?.data.date === data.date, samePlans = replay?.data.plans === data.plans;
  document.body.classList.add("loaded");
  if (samePlans) replay.lengthen(data);
  else [replay, drawn] = [new Replay(data), null];
  if (!same) byId("literals").checked = most(data.plans.map((plan) => plan.steps.length)) <= 12;
  slider.max = replay.duration;
  panels = {
    ...(samePlans ? panels : { events: eventList(replay, seek), facts: factList(replay) }),
    time: timeline(replay, seek, same),
    values: valuePlots(replay, seek),
  };
  heading(data);
}

// Move every panel to a moment. The line under the slider tells of `subject`, or else of the latest event.
function go(position, time, subject) {
  position = Math.max(0, Math.min(position, replay.moments.length - 1));
  slider.value = now = time ?? replay.moments[position].time;
  byId("clock").value = seconds(now);
  if (position !== replay.position || drawn !== replay.plan) {
    replay.seek(position);
    if (drawn !== replay.plan) drawPlan();
    for (const show of [...planViews, panels.facts]) show();
  }
  panels.time(now, subject);
  panels.values(now);
  const kernel = kernelName(), latest = panels.events(now, subject);
  fill(byId("kernel-name"), [kernel]);
  const event = subject ?? latest, told = event.cause === replay.moment.broken?.reason;
  fill(byId("now"), [html("b", {}, told ? kernel.split(":")[0] : kernel), ...eventParts(event)]);
}

// The reader's own move, after which the live page stays where it is.
function seek(...place) {
  byId("follow").checked = false;
  go(...place);
}

function drawPlan() {
  const { plans } = replay.data, number = plans.indexOf(drawn = replay.plan) + 1;
  planViews = drawn ? [order, triangle, levels].map((view) => view(replay)) : [];
  for (const label of document.querySelectorAll(".plan-number")) fill(label, drawn ? [`plan ${number} of ${plans.length}`] : []);
  if (drawn) return;
  for (const id of ["order", "triangle", "levels"]) fill(byId(id), [html("p", { class: "none" }, "There was no plan.")]);
}

function kernelName() {
  const { plan, holds, broken } = replay.moment, size = replay.states.length + 1;
  if (plan < 0) return "No plan";
  const name = `Plan ${plan + 1}, kernel ${replay.kernel} of ${size}`;
  if (holds) return `${name} holds`;
  if (broken?.false.length) return `${name} is false`;
  return `Plan ${plan + 1} is given up${broken ? `: ${broken.reason}` : ""}`;
}

function heading(data) {
  const count = (kind) => replay.events.filter((event) => event.kind === kind).length;
  const figures = [
    dateOf(data), seconds(replay.duration), `${plural(replay.tries.length, "step")} started`,
    `${count("skipped")} skipped`, `${count("repeated")} repeated`, plural(data.replans, "replan"), data.message,
  ];
  if (data.cutShort) figures.push("the run was too long to record whole: its later part is missing");
  fill(byId("goal"), [data.goal]);
  set(fill(byId("status"), [data.status]), "class", `badge loud ${data.status}`);
  fill(byId("summary"), [figures.filter(Boolean).join(" · ")]);
}

function pause() {
  cancelAnimationFrame(playing);
  playing = null;
  fill(byId("play"), ["Play"]);
}

function play() {
  let before = performance.now();
  if (now >= replay.duration) seek(0);
  fill(byId("play"), ["Pause"]);
  playing = requestAnimationFrame(function frame() {
    const elapsed = (performance.now() - before) / 1000;
    before += elapsed * 1000;
    const time = Math.min(now + elapsed * Math.max(1, replay.duration / LONGEST_PLAY), replay.duration);
    seek(replay.momentAt(time), time);
    if (time < replay.duration) playing = requestAnimationFrame(frame);
    else pause();
  });
}

const move = (by) => seek(replay.position + by);
const toggle = () => (playing ? pause() : play());
function magnify(by) {
  byId("zoom").value = +byId("zoom").value + by;
  byId("zoom").oninput();
  byId("zoom").onchange();
}
const KEYS = {
  ArrowLeft: () => move(-1), ArrowRight: () => move(1), Home: () => move(-Infinity), End: () => move(Infinity),
  p: toggle, "+": () => magnify(1), "=": () => magnify(1), "-": () => magnify(-1),
};

slider.oninput = () => seek(replay.momentAt(+slider.value), +slider.value);
byId("back").onclick = KEYS.ArrowLeft;
byId("forward").onclick = KEYS.ArrowRight;
byId("play").onclick = toggle;
byId("follow").onchange = pause;
byId("literals").onchange = () => {
  drawn = null;
  go(replay.position, now);
};
byId("all-events").onchange = () => go(replay.position, now);
window.onresize = () => replay && byId("zoom").oninput();
document.onkeydown = (key) => {
  if (!replay || !KEYS[key.key] || key.altKey || key.ctrlKey || key.metaKey || key.target === byId("zoom")) return;
  key.preventDefault();
  KEYS[key.key]();
};

const recorded = JSON.parse(byId("data").textContent);
if (recorded) {
  document.title = isolated(document.title);
  show(recorded);
  go(Math.max(0, replay.moments.findIndex((moment) => moment.plan >= 0)));
}
