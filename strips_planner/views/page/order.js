// The partial order, from top to bottom, with a column for each performer.

function order(replay) {
  const { steps, performers, orderings } = replay.plan, panel = byId("order");
  const width = boxWidth(steps), height = 22, across = width + 28, down = 38;
  const used = replay.data.performers.filter((name) => performers.includes(name));
  const before = steps.map(() => []), rows = [], places = [];
  for (const [first, second] of orderings) before[second].push(first);
  steps.forEach((_, step) => {
    const row = most(before[step].map((first) => places[first].row + 1)), taken = (rows[row] ??= []);
    let column = used.indexOf(performers[step]);
    while (taken[column]) column += 1;
    taken[column] = true;
    places.push({ row, x: column * across + 14, y: row * down + 4 });
  });

  // An edge that passes a row leaves by the side, so that it does not hide behind the steps there.
  const edges = orderings.map(([first, second]) => {
    const a = places[first], b = places[second];
    if (b.row === a.row + 1) {
      const reach = width / 2 + Math.sign(b.x - a.x) * (width / 2 - 3);
      return `M${a.x + reach} ${a.y + height}L${b.x + width - reach} ${b.y}`;
    }
    const side = b.x > a.x ? 1 : -1, from = side > 0 ? a.x + width : a.x, to = b.x < a.x ? b.x + width : b.x;
    const gutter = from + 16 * side, [top, bottom] = [a.y + height / 2, b.y + height / 2];
    return `M${from} ${top}C${gutter} ${top} ${gutter} ${bottom - 12} ${to} ${bottom}`;
  });
  const arrow = svg("marker", { id: "arrow", refX: 6, refY: 3, markerWidth: 6, markerHeight: 6, orient: "auto" },
    svg("path", { d: "M0 0L6 3L0 6z", fill: "var(--faint)" }));
  const boxes = steps.map((text, step) => stepBox(text, places[step].x, places[step].y, width, height));
  fill(panel, [svg("svg", { width: most(rows.map((row) => row.length)) * across, height: rows.length * down },
    arrow, edges.map((d) => svg("path", { class: "edge", d, "marker-end": "url(#arrow)" })), boxes)]);

  return () => {
    boxes.forEach((box, step) => set(box, "class", `step ${replay.states[step]}`));
    const place = places[replay.front];
    if (place) reveal(panel, place.x + width / 2, place.y);
  };
}
