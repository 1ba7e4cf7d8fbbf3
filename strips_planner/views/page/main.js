// The heading and the controls, which move every panel together.

const data = JSON.parse(byId("data").textContent), replay = new Replay(data), slider = byId("slider");
const showTime = timeline(replay, go), showEvents = eventList(replay, go), showFacts = factList(replay);
const showValues = valuePlots(replay, go);
const LONGEST_PLAY = 60; // seconds; a longer run is played faster
let drawn = null, planViews = [], now = 0, playing = null;

function go(position, time) {
  position = Math.max(0, Math.min(position, replay.moments.length - 1));
  slider.value = now = time ?? replay.moments[position].time;
  byId("clock").value = seconds(now);
  if (position !== replay.position || drawn !== replay.plan) {
    replay.seek(position);
    if (drawn !== replay.plan) planViews = replay.plan ? [order, triangle, levels].map((view) => view(replay)) : [];
    drawn = replay.plan;
    for (const show of [...planViews, showFacts]) show();
  }
  showTime(now);
  showValues(now);
  const kernel = kernelName();
  fill(byId("kernel-name"), [kernel]);
  fill(byId("now"), [html("b", {}, kernel), ...eventParts(showEvents(now))]);
}

function kernelName() {
  const { plan, holds } = replay.moment, size = replay.states.length + 1;
  if (plan < 0) return "No plan";
  const name = `Plan ${plan + 1}, kernel ${replay.kernel} of ${size}`;
  if (holds) return `${name} holds`;
  return replay.plan.links.some((link) => replay.verdict(link) === "false") ? `${name} is false` : `${name}, given up`;
}

function heading() {
  const count = (kind) => replay.events.filter((event) => event.kind === kind).length;
  const figures = [
    seconds(replay.duration), `${plural(replay.tries.length, "step")} started`,
    `${count("skipped")} skipped`, `${count("repeated")} repeated`, plural(data.replans, "replan"), data.message,
  ];
  if (data.cutShort) figures.push("the run was too long to record whole: its later part is missing");
  document.title = `${data.status}: ${clip(data.goal)}`;
  fill(byId("goal"), [data.goal]);
  fill(byId("status"), [data.status]).classList.add(data.status);
  fill(byId("summary"), [figures.join(" · ")]);
  for (const id of ["order", "triangle", "levels"]) fill(byId(id), [html("p", { class: "none" }, "There was no plan.")]);
}

function pause() {
  cancelAnimationFrame(playing);
  playing = null;
  fill(byId("play"), ["Play"]);
}

function play() {
  let before = performance.now();
  if (now >= replay.duration) go(0);
  fill(byId("play"), ["Pause"]);
  playing = requestAnimationFrame(function frame() {
    const elapsed = (performance.now() - before) / 1000;
    before += elapsed * 1000;
    const time = Math.min(now + elapsed * Math.max(1, replay.duration / LONGEST_PLAY), replay.duration);
    go(replay.momentAt(time), time);
    if (time < replay.duration) playing = requestAnimationFrame(frame);
    else pause();
  });
}

const move = (by) => go(replay.position + by);
slider.max = replay.duration;
slider.oninput = () => go(replay.momentAt(+slider.value), +slider.value);
byId("back").onclick = () => move(-1);
byId("forward").onclick = () => move(1);
byId("play").onclick = () => (playing ? pause() : play());
byId("literals").checked = most(data.plans.map((plan) => plan.steps.length)) <= 12;
byId("literals").onchange = () => {
  drawn = null;
  go(replay.position, now);
};
document.onkeydown = (key) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[key.key];
  if (!by || key.altKey || key.target === byId("zoom")) return;
  key.preventDefault();
  move(by);
};

heading();
go(Math.max(0, replay.moments.findIndex((moment) => moment.plan >= 0)));
