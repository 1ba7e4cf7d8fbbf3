// The triangle table. Column 0 is the start, the last row is the goal, and steps are on the diagonal.

function triangle(replay) {
  const { steps, links } = replay.plan, panel = byId("triangle"), spelt = byId("literals").checked;
  const size = steps.length + 1, line = 14, dot = 7;
  const widths = Array(size).fill(18), heights = Array(size).fill(22), counts = new Map();
  const slots = links.map((link) => {
    const [column, row] = [link[0] + 1, link[1]], slot = counts.get(row * size + column) ?? 0;
    counts.set(row * size + column, slot + 1);
    widths[column] = Math.max(widths[column], spelt ? boxWidth([replay.literal(link)]) : Math.min(slot + 1, 8) * dot + 8);
    heights[row] = Math.max(heights[row], spelt ? (slot + 1) * line + 8 : (slot >> 3) * dot + 22);
    return slot;
  });
  const edges = (sizes, start) => sizes.reduce((all, each) => (all.push(all.at(-1) + each), all), [start]);
  const xs = edges(widths, 1), ys = edges(heights, 18);

  const literals = links.map((link, place) => {
    const x = xs[link[0] + 1], y = ys[link[1]], slot = slots[place], text = replay.literal(link);
    const title = svg("title", {}, `${text}\nfrom ${steps[link[0]] ?? "the start"}\nto ${steps[link[1]] ?? "the goal"}`);
    return spelt
      ? svg("text", { x: x + 5, y: y + 15 + slot * line }, title, clip(text))
      : svg("circle", { cx: x + 7.5 + (slot % 8) * dot, cy: y + 11 + (slot >> 3) * dot, r: 3 }, title);
  });
  const names = [...steps, "the goal"];
  const boxes = names.map((text, row) => stepBox(text, xs[row + 1] + 4, ys[row + 1] - 20, boxWidth([text]), 18));
  const grid = names.map((_, k) => `M1 ${ys[k]}H${xs[k + 1]}V${ys[size]}`).join("") + `M1 ${ys[0]}V${ys[size]}H${xs[size]}`;
  const stairs = `M1 ${ys[0]}${names.map((_, k) => `H${xs[k + 1]}V${ys[k + 1]}`).join("")}H1z`;

  // The kernel is where the rows that are ahead meet the columns that are behind.
  const columns = svg("path"), shade = svg("path", { "clip-path": "url(#behind)" });
  const width = most(names.map((text, row) => xs[row + 1] + boxWidth([text]) + 8));
  fill(panel, [svg("svg", { width, height: ys[size] + 2 },
    svg("clipPath", { id: "behind" }, columns),
    svg("clipPath", { id: "stairs" }, svg("path", { d: stairs })),
    svg("g", { "clip-path": "url(#stairs)" }, shade),
    svg("text", { x: 1, y: 12, class: "literal" }, "the start"),
    svg("path", { class: "grid", d: grid }), literals, boxes)]);

  // One path for all the runs of neighbours that pass a test.
  function bands(passes, band) {
    let path = "";
    for (let from = 0, to = 0; from < size; from = ++to) {
      while (to < size && passes(to)) to += 1;
      if (to > from) path += band(from, to);
    }
    return path;
  }

  return () => {
    links.forEach((link, place) => set(literals[place], "class", `literal ${replay.verdict(link)}`));
    boxes.forEach((box, step) => set(box, "class", `step ${replay.states[step] ?? "ahead"}`));
    set(columns, "d", bands((k) => !replay.isAhead(k - 1), (a, b) => `M${xs[a]} 0H${xs[b]}V${ys[size]}H${xs[a]}z`));
    set(shade, "d", bands(replay.isAhead, (a, b) => `M0 ${ys[a]}H${xs[size]}V${ys[b]}H0z`));
    set(shade, "class", `shade ${replay.moment.holds ? "true" : replay.moment.broken?.false.length ? "false" : "ahead"}`);
    reveal(panel, xs[replay.front + 1] + boxWidth([names[replay.front]]) * 0.7, ys[replay.front]);
  };
}
