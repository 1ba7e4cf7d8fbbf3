// The panels that are lists: events, facts, and the plan at each level.

const NEARBY = 150; // events on either side of the present one that are listed

const eventParts = ({ kind, step, cause }) => [
  badge(kind),
  ...(step ? [html("code", {}, step)] : []),
  html("span", { class: "cause" }, cause),
];

function eventList(replay, go) {
  const panel = byId("events"), all = byId("all-events"), rows = new Map();
  const every = [...replay.disturbances, ...replay.events].sort((a, b) => a.time - b.time);
  const notable = every.filter((event) => !ROUTINE.has(event.kind));
  let events = null, from = 0, to = 0;

  function button(event, parts) {
    const element = html("button", { class: "event" }, parts);
    element.onclick = () => go(event.moment, event.time, event);
    return element;
  }

  function list(place) {
    [from, to] = [Math.max(place - NEARBY, 0), Math.min(place + NEARBY, events.length)];
    rows.clear();
    for (const event of events.slice(from, to)) rows.set(event, button(event, [html("time", {}, seconds(event.time)), ...eventParts(event)]));
    const rest = (event, words) => (event ? [button(event, [html("span", { class: "none" }, words)])] : []);
    fill(panel, [...rest(events[from - 1], `${from} earlier…`), ...rows.values(), ...rest(events[to], `${events.length - to} later…`)]);
  }

  return (time, subject) => {
    const past = (event) => event.moment <= replay.position && event.time <= time;
    const wanted = all.checked ? every : notable, place = wanted.includes(subject) ? wanted.indexOf(subject) : wanted.findLastIndex(past);
    if (wanted !== events || Math.max(place, 0) < from || place >= to) {
      events = wanted;
      list(Math.max(place, 0));
    }
    const current = (event) => place >= 0 && past(event) && event.time === events[place].time;
    rows.forEach((element, event) => set(element, "aria-current", String(rows.has(subject) ? event === subject : current(event))));
    if (place >= 0) reveal(panel, null, rows.get(events[place]).offsetTop);
    const last = every.findLast(past), telling = notable.findLast(past);
    return telling?.time === last.time ? telling : last;
  };
}

function factList(replay) {
  const { facts } = replay.data, changing = new Set(replay.moments.slice(1).flatMap((moment) => moment.facts));
  const sorted = (numbers) => [...numbers].sort((a, b) => (facts[a] < facts[b] ? -1 : 1));
  const fixed = sorted(replay.moments[0].facts.filter((fact) => !changing.has(fact)));
  const chips = new Map(sorted(changing).map((fact) => [fact, html("code", {}, facts[fact])]));
  fill(byId("fixed"), fixed.map((fact) => html("code", {}, facts[fact])));
  fill(byId("fixed-name"), [`${plural(fixed.length, "fact")} that never changed`]);
  Object.assign(byId("fixed").parentElement, { hidden: !fixed.length, open: fixed.length <= 30 });
  fill(byId("facts"), chips.values());

  return () => {
    const fresh = new Set(replay.position ? replay.moment.facts : []);
    for (const [fact, chip] of chips) {
      chip.toggleAttribute("hidden", !replay.facts[fact]);
      set(chip, "class", fresh.has(fact) ? "fresh" : "");
    }
    const kernel = new Map();
    for (const link of replay.plan?.links ?? []) {
      const verdict = replay.verdict(link);
      if (verdict) kernel.set(replay.literal(link), verdict);
    }
    const falseFirst = ([a, first], [b, second]) => first.localeCompare(second) || (a < b ? -1 : 1);
    fill(byId("kernel"), [...kernel].sort(falseFirst).map(([text, verdict]) => html("code", { class: verdict }, text)));
  };
}

function levels(replay) {
  const { steps, levels, strategy } = replay.plan, lit = [];
  let above = new Map();

  function column(title, entries, compare) {
    const unmatched = above;
    above = new Map();
    return html("div", {}, html("h3", {}, `${title}: ${plural(entries.length, "step")}`), entries.map(([text, step]) => {
      const older = unmatched.get(text) ?? 0, kind = compare && !older ? "new" : "";
      unmatched.set(text, Math.max(older - 1, 0));
      above.set(text, (above.get(text) ?? 0) + 1);
      const element = html("code", { class: `${kind} dropped` }, text);
      if (step !== null) lit.push([element, kind, step]);
      return element;
    }));
  }

  const columns = levels.map((level) => column(`Criticality ${level.criticality}`, level.steps, true));
  const final = column(`Scheduled, by ${strategy}`, steps.map((text, step) => [text, step]), false);
  fill(byId("levels"), [...columns, final]);

  return () => {
    for (const [element, kind, step] of lit) set(element, "class", `${kind} ${replay.states[step]}`);
    reveal(byId("levels"), null, final.children[replay.front + 1]?.offsetTop ?? 0);
  };
}
