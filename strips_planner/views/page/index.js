// The reports of a folder, newest first.

const AT_ONCE = 200; // rows: more need fewer clicks, and are slower to lay out
const runs = JSON.parse(byId("data").textContent);
let shown = AT_ONCE;

function list() {
  const words = byId("filter").value.toLowerCase();
  const found = runs.filter((run) => [dateOf(run), run.status, run.goal, run.message].join(" ").toLowerCase().includes(words));
  fill(byId("runs"), found.slice(0, shown).map((run) => row(
    html("time", {}, dateOf(run)),
    badge(run.status),
    html("a", { href: `./${encodeURIComponent(run.file)}` }, html("code", {}, run.goal)),
    seconds(Number(run.seconds)), `${run.replans}`, run.status === "succeeded" ? "" : run.message)));
  fill(byId("more"), [`Show ${found.length - shown} more`]).hidden = found.length <= shown;
}

const tally = Object.entries(Object.groupBy(runs, (run) => run.status)).map(([status, all]) => `${all.length} ${status}`);
fill(byId("summary"), [[plural(runs.length, "goal"), ...tally].join(" · ")]);
byId("filter").oninput = list;
byId("more").onclick = () => {
  shown = Infinity;
  list();
};
list();
