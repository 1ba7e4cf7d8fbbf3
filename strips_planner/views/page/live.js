// The live page: what the monitor is doing now, above the run of its foremost goal.

const POLL = 500; // milliseconds from one answer to the next question
let version = "", latest = null;

// A panel is left alone unless it has changed, so that its text can be selected.
function update(id, content, draw) {
  const panel = byId(id), key = JSON.stringify(content);
  if (panel.dataset.key !== key) fill(panel, draw(content)).dataset.key = key;
}

function present({ state, goals, steps, performers, faults, events, values, moreValues }) {
  const note = (text) => html("span", { class: "cause" }, text);
  set(fill(byId("state"), [state]), "class", `badge loud ${state}`);
  update("faults", faults, () => faults.map((fault) => html("p", { class: "badge lost" }, fault)));
  update("goals", goals, () => (goals.length
    ? goals.map((goal) => row(badge(goal.state), [html("code", {}, goal.goal), note(goal.waiting)]))
    : [row(note("There is no goal."))]));
  update("performers", [performers, steps], () => performers.flatMap((name) => {
    const own = steps.filter((step) => step.performer === name), label = html("b", {}, name);
    if (!own.length) return [row(label, badge("idle"), "")];
    return own.map((step, k) => row(k ? "" : label, badge(step.waiting || !step.running ? "waiting" : "running"),
      [html("code", {}, step.step), note(step.waiting)]));
  }));
  update("readings", [values, moreValues], () => [
    ...values.map(([term, value]) => html("code", {}, `${term} = ${figure(value)}`)),
    ...(moreValues ? [`and ${moreValues} more`] : []),
  ]);
  update("latest", events, () => events.toReversed().map((event) => html("div", { class: "event" },
    html("time", {}, new Date(event.at * 1000).toLocaleTimeString()), eventParts(event))));
}

async function poll() {
  try {
    const answer = await fetch(`feed?seen=${version}`, { signal: AbortSignal.timeout(10_000) });
    const { now, run } = await answer.json();
    [version, latest] = [now.version, run ?? latest];
    present(now);
    if (latest && byId("follow").checked) {
      const running = latest.status === "unfinished";
      if (running) show({ ...latest, status: "running", message: "", seconds: Math.max(latest.seconds, now.time - latest.start) });
      else if (latest !== replay?.data) show(latest);
      go(Infinity, replay.duration);
    }
    document.title = isolated([now.state, ...now.goals.map((goal) => clip(goal.goal))].slice(0, 2).join(" · "));
    document.body.classList.remove("stale");
  } catch {
    document.title = "No answer";
    document.body.classList.add("stale");
  }
  setTimeout(poll, POLL);
}

document.body.classList.add("live");
poll();
