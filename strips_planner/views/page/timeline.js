// A lane for each performer, and one each for the plans, the monitor's decisions and disturbances.

const ROW = 28, MARK = 14; // pixels
const MOST_MARK_ROWS = 6; // any further marks at one place are counted in the last
const ROUTINE = new Set(["accepted", "planning", "started", "finished"]);
const describe = ({ time, kind, step, cause }) => [seconds(time), kind, step, cause].filter(Boolean).join("  ");

// Put each item in the first row that is free where it starts. Returns the number of rows.
function stack(items, start, end, limit = Infinity) {
  const ends = [], last = [];
  for (const item of items) {
    const free = ends.findIndex((each) => each <= start(item)), row = free < 0 ? ends.length : free;
    Object.assign(item, { row, more: 0, hidden: row >= limit });
    if (item.hidden) last[limit - 1].more += 1;
    else [ends[row], last[row]] = [end(item), item];
  }
  return Math.max(ends.length, 1);
}

function timeline(replay, go, keepZoom) {
  const panel = byId("timeline"), zoom = byId("zoom"), span = replay.duration * 1.01 || 1;
  const percent = (time) => `${(100 * time) / span}%`, endOf = (item) => item.end ?? replay.duration;
  const stretch = (item) => `${seconds(item.time)} to ${seconds(endOf(item))}`;
  const subjects = new Map();
  let chosen = null, pixel = 1; // seconds

  function clickable(element, subject) {
    subjects.set(element, subject);
    element.onclick = (click) => {
      click.stopPropagation();
      go(subject.moment, subject.time, subject);
    };
    return element;
  }

  function bar(item, tone, label, subject) {
    const style = `left:${percent(item.time)};width:${percent(endOf(item) - item.time)};top:${item.row * ROW + 2}px`;
    return clickable(html("div", { class: `bar ${tone}`, style, title: `${subject.step ?? label}\n${subject.cause}` }, label), subject);
  }

  function tryBar(each) {
    const tone = each.repeated && each.ending === "finished" ? "repeated" : each.ending;
    const cause = [stretch(each), each.cause, each.trouble].filter(Boolean).join(" · ");
    return bar(each, tone, each.step, each.subject ??= { ...each, kind: each.ending, cause });
  }

  // The wait of a running step covers that part of its bar.
  function waitBar(wait) {
    wait.row = wait.within?.row ?? wait.row;
    const label = wait.within ? wait.cause : `${wait.step}: ${wait.cause}`;
    return bar(wait, "waiting", label, wait.subject ??= { ...wait, kind: "waiting", cause: `${stretch(wait)} · ${wait.cause}` });
  }

  function performerLane(name) {
    const own = (item) => item.performer === name, waits = replay.waits.filter(own);
    const items = [...replay.tries.filter(own), ...waits.filter((wait) => !wait.within)].sort((a, b) => a.time - b.time);
    const rows = stack(items, (item) => item.time, endOf);
    const draw = (item) => (item.ending ? tryBar(item) : waitBar(item));
    return { name, items: [...items, ...waits.filter((wait) => wait.within)], draw, height: () => rows * ROW, load: items.length / rows };
  }

  function markLane(name, items) {
    const height = () => stack(items, (e) => e.time, (e) => e.time + MARK * pixel, MOST_MARK_ROWS) * MARK + ROW - MARK;
    const draw = (event) => clickable(html("div", {
      class: `mark ${event.kind}`,
      style: `left:${percent(event.time)};top:${event.row * MARK + 8}px`,
      title: describe(event) + (event.more ? `\nand ${event.more} more: zoom in, or see the list of events` : ""),
      ...(event.more && { "data-more": `+${event.more}` }),
    }), event);
    return { name, items, draw, height, instant: true };
  }

  const adoptions = replay.events.filter(({ kind }) => kind === "planned");
  const lanes = [...replay.data.performers.map(performerLane), {
    name: "plans",
    items: adoptions.map((event, k) => ({ event, time: event.time, end: adoptions[k + 1]?.time, row: 0 })),
    draw: (item) => bar(item, "plan", `${adoptions.length > 9 ? "" : "Plan "}${item.event.plan + 1}`, item.event),
    height: () => ROW,
  }, markLane("monitor", replay.events.filter(({ kind }) => !ROUTINE.has(kind) && kind !== "planned"))];
  if (replay.disturbances.length) lanes.push(markLane("disturbances", replay.disturbances));
  for (const lane of lanes) [lane.element, lane.label] = [html("div", { class: "lane" }), html("div", { title: lane.name }, lane.name)];

  const ticks = html("div"), cursor = html("div", { class: "cursor" });
  const track = html("div", { class: "track", style: panel.firstChild?.getAttribute("style") ?? "" }, ticks, lanes.map((lane) => lane.element), cursor);
  const scrolled = panel.scrollLeft;
  fill(byId("lane-names"), lanes.map((lane) => lane.label));
  fill(panel, [track]).scrollLeft = scrolled;
  track.onclick = (click) => {
    const time = Math.min((span * (click.clientX - track.getBoundingClientRect().left)) / track.offsetWidth, replay.duration);
    go(replay.momentAt(time), time);
  };

  // Only what is within a screen of sight is drawn, so that a long run opens as fast as a short one.
  let from = 0, to = -1;
  function paint() {
    const left = panel.scrollLeft * pixel, width = panel.clientWidth * pixel;
    if (from <= left && left + width <= to) return;
    [from, to] = [left - width, left + 2 * width];
    subjects.clear();
    for (const { element, items, draw, instant } of lanes) {
      fill(element, items.filter((item) => !item.hidden && item.time <= to && (instant ? item.time : endOf(item)) >= from).map(draw));
    }
    const least = 90 * pixel, power = 10 ** Math.floor(Math.log10(least));
    const gap = power * [1, 2, 5, 10].find((factor) => factor * power >= least), first = Math.max(0, Math.floor(from / gap));
    fill(ticks, Array.from({ length: Math.ceil(Math.min(span, to) / gap) - first }, (_, k) => (first + k) * gap).map((time) =>
      html("div", { class: "tick", style: `left:${percent(time)}` }, `${+time.toPrecision(8)} s`)));
    choose();
  }

  const choose = () => subjects.forEach((subject, element) => element.classList.toggle("chosen", subject === chosen));
  function follow() {
    reveal(panel, cursor.offsetLeft, null);
    paint();
  }
  panel.onscroll = paint;
  zoom.oninput = () => {
    track.style.width = `${100 * 2 ** zoom.value}%`;
    [pixel, to] = [span / Math.max(track.offsetWidth, 90), -Infinity];
    for (const lane of lanes) lane.element.style.height = lane.label.style.height = `${lane.height()}px`;
    follow();
  };
  zoom.onchange = () => (zoom.dataset.own = "true");
  if (!(keepZoom && zoom.dataset.own)) zoom.value = Math.log2(Math.max(1, most(lanes.map((lane) => lane.load ?? 0)) / 16));
  zoom.oninput();

  return (time, subject) => {
    cursor.style.left = percent(time);
    chosen = subject;
    follow();
    choose();
  };
}
