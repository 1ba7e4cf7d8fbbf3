// A plot for each function's value: as it was observed, and as the plan in force foresaw it.

const PLOT = { narrowest: 400, height: 130, left: 52, right: 10, top: 22, bottom: 20 };
const MOST_PLOTS = 24;
const figure = (value) => `${+value.toPrecision(6)}`;
const valueAt = (points, time) => points.findLast(([since]) => since <= time)?.[1];

function valuePlots(replay, go) {
  const { values } = replay.data, { narrowest, height, left, right, top, bottom } = PLOT;
  const panel = byId("values");
  panel.parentElement.hidden = !values.length;
  const columns = Math.max(1, Math.min(values.length, Math.floor(panel.clientWidth / narrowest)));
  const width = Math.max(narrowest, panel.clientWidth / columns);
  panel.style.gridTemplateColumns = `repeat(${columns}, 1fr)`;
  const lastTime = (curves) => most(curves.map((points) => points.at(-1)?.[0] ?? 0));
  const span = Math.max(replay.duration, most(values.map(({ planned }) => lastTime(planned.slice(-1))))) || 1;
  const x = (time) => left + (Math.min(time, span) / span) * (width - left - right);

  function plot({ term, observed, planned }) {
    const all = [observed, ...planned].flat().map(([, value]) => value);
    const high = most(all, -Infinity), low = -most(all.map((value) => -value), -Infinity);
    const y = (value) => top + (high > low ? (high - value) / (high - low) : 0.5) * (height - top - bottom);
    const stairs = (points, end) => (points.length
      ? `${points.map(([time, value], k) => (k ? `H${x(time)}V${y(value)}` : `M${x(time)} ${y(value)}`)).join("")}H${x(end)}`
      : "");
    const label = (text, at, level, anchor) => svg("text", { class: "axis", x: at, y: level, "text-anchor": anchor }, text);
    const forecast = svg("path", { class: "curve foreseen" }), cursor = svg("path", { class: "now" });
    const reading = svg("text", { class: "reading", x: width - right, y: 12, "text-anchor": "end" });
    const picture = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img" },
      svg("title", {}, term),
      svg("text", { class: "term", x: 0, y: 12 }, clip(term, 26)), reading,
      [...new Set([low, high])].flatMap((value) => [
        svg("path", { class: "grid", d: `M${left} ${y(value)}H${width - right}` }),
        label(`${+value.toPrecision(4)}`, left - 5, y(value) + 4, "end"),
      ]),
      label("0 s", left, height - 4, "start"), label(seconds(span), width - right, height - 4, "end"),
      svg("path", { class: "curve observed", d: stairs(observed, replay.duration) }), forecast, cursor);
    picture.onclick = (click) => {
      const box = picture.getBoundingClientRect(), at = ((click.clientX - box.left) * width) / box.width;
      const time = Math.max(0, Math.min(((at - left) / (width - left - right)) * span, replay.duration));
      go(replay.momentAt(time), time);
    };
    const show = (time) => {
      const points = planned[replay.moment.plan] ?? [];
      const known = [["observed", valueAt(observed, time)], ["planned", valueAt(points, time)]];
      set(forecast, "d", stairs(points, span));
      set(cursor, "d", `M${x(time)} ${top - 4}V${height - bottom + 4}`);
      fill(reading, [known.filter(([, value]) => value !== undefined).map(([name, value]) => `${name} ${figure(value)}`).join(", ")]);
    };
    return { picture, show };
  }

  const plots = values.slice(0, MOST_PLOTS).map(plot), more = values.length - plots.length;
  const rest = more ? [html("p", { class: "none" }, `${plural(more, "more value")} changed.`)] : [];
  fill(panel, [...plots.map(({ picture }) => picture), ...rest]);
  return (time) => plots.forEach(({ show }) => show(time));
}
