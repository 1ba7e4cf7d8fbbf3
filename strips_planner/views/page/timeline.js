// A lane for each performer, one for the monitor's decisions, and one for disturbances.

const ROW = 28;
const ROUTINE = new Set(["accepted", "planning", "started", "finished"]);
const describe = ({ time, kind, step, cause }) => [seconds(time), kind, step, cause].filter(Boolean).join("  ");

function timeline(replay, go) {
  const panel = byId("timeline"), zoom = byId("zoom"), span = replay.duration * 1.01 || 1;
  const percent = (time) => `${(100 * time) / span}%`;

  function clickable(element, { moment, time }) {
    element.onclick = (click) => {
      click.stopPropagation();
      go(moment, time);
    };
    return element;
  }

  function bars(performer) {
    const ends = [];
    const elements = replay.tries.filter((each) => each.performer === performer).map((each) => {
      const free = ends.findIndex((end) => end <= each.time), row = free < 0 ? ends.length : free;
      ends[row] = each.end;
      const tone = each.repeated && each.ending === "finished" ? "repeated" : each.ending;
      return clickable(html("div", {
        class: `bar ${tone}`,
        style: `left:${percent(each.time)};width:${percent(each.end - each.time)};top:${row * ROW + 2}px`,
        title: `${each.step}\n${seconds(each.time)} to ${seconds(each.end)}, ${each.ending}\n${each.cause}`,
      }, each.step), each);
    });
    return [performer, elements, Math.max(ends.length, 1)];
  }

  const marks = (name, events) => [name, events.map((event) => clickable(
    html("div", { class: `mark ${event.kind}`, style: `left:${percent(event.time)}`, title: describe(event) }),
    event)), 1];

  const lanes = replay.data.performers.map(bars);
  lanes.push(marks("monitor", replay.events.filter(({ kind }) => !ROUTINE.has(kind) && kind !== "planned")));
  if (replay.disturbances.length) lanes.push(marks("disturbances", replay.disturbances));
  const height = (rows) => `height:${rows * ROW}px`;
  const ticks = html("div"), cursor = html("div", { class: "cursor" });
  const track = html("div", { class: "track" }, ticks,
    lanes.map(([, elements, rows]) => html("div", { class: "lane", style: height(rows) }, elements)), cursor);
  fill(byId("lane-names"), lanes.map(([name, , rows]) => html("div", { style: height(rows), title: name }, name)));
  fill(panel, [track]);
  track.onclick = (click) => {
    const time = Math.min((span * (click.clientX - track.getBoundingClientRect().left)) / track.offsetWidth, replay.duration);
    go(replay.momentAt(time), time);
  };

  const follow = () => reveal(panel, cursor.offsetLeft, null);
  zoom.oninput = () => {
    track.style.width = `${100 * 2 ** zoom.value}%`;
    const least = (span * 90) / Math.max(track.offsetWidth, 90), power = 10 ** Math.floor(Math.log10(least));
    const gap = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
    fill(ticks, Array.from({ length: Math.ceil(span / gap) }, (_, k) =>
      html("div", { class: "tick", style: `left:${percent(k * gap)}` }, `${+(k * gap).toPrecision(8)} s`)));
    follow();
  };
  const busiest = most(lanes.slice(0, replay.data.performers.length).map(([, all, rows]) => all.length / rows));
  zoom.value = Math.log2(Math.max(1, busiest / 16));
  zoom.oninput();

  return (time) => {
    cursor.style.left = percent(time);
    follow();
  };
}
