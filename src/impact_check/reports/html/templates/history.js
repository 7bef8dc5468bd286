// The curve of the build's cost. Point 0 is the start, and point n is the cost after steps[n - 1].
{
  const { names, curves, steps } = JSON.parse(document.getElementById("data").textContent);
  const chart = document.getElementById("curve");
  const MARGIN = { left: 62, right: 12, top: 10, bottom: 24 };
  const MARKED = 10; // the largest steps get a dot
  const REACH = 8; // pixels within which the pointer prefers a larger step
  const points = steps.map((_, at) => at + 1);
  let curve = 0;
  let chosen;
  let x, y; // from a point and from seconds to pixels

  const jump = (point) => curves[curve][point] - curves[curve][point - 1];
  const largestFirst = (some) => some.filter(jump).sort((a, b) => Math.abs(jump(b)) - Math.abs(jump(a)));
  const marked = () => largestFirst(points).slice(0, MARKED);
  const clamped = (point) => Math.min(Math.max(point, 1), steps.length);
  const signed = (value, text) => (value < 0 ? "-" : "+") + text;

  function unitOf(seconds) {
    return [["h", 3600, 7200], ["min", 60, 120], ["s", 1, 0.1]].find(([, , least]) => seconds >= least) ?? ["ms", 0.001];
  }

  // As the rest of the page writes it.
  function duration(seconds) {
    const [unit, scale] = unitOf(seconds);
    const isWhole = unit === "ms" || (unit === "s" && seconds >= 10);
    return `${(seconds / scale).toFixed(isWhole ? 0 : 1)} ${unit}`;
  }

  function html(name, properties, ...children) {
    const made = Object.assign(document.createElement(name), properties);
    made.append(...children);
    return made;
  }

  function svg(name, attributes, ...children) {
    const made = document.createElementNS(chart.namespaceURI, name);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
    made.append(...children);
    return made;
  }

  // Round values that enclose the curve, each with its label.
  function costTicks() {
    const low = curves[curve].reduce((a, b) => Math.min(a, b));
    const high = curves[curve].reduce((a, b) => Math.max(a, b));
    const [unit, scale] = unitOf(high);
    const rough = Math.max(high - low, high / 200, 0.001) / scale / 4;
    const power = 10 ** Math.floor(Math.log10(rough));
    const gap = [1, 2, 5, 10].map((factor) => factor * power).find((one) => one >= rough);
    const first = Math.floor(low / scale / gap);
    const last = Math.max(Math.ceil(high / scale / gap), first + 1);
    const digits = Math.max(0, -Math.floor(Math.log10(gap)));
    const values = Array.from({ length: last - first + 1 }, (_, at) => (first + at) * gap);
    return values.map((value) => ({ seconds: value * scale, label: `${value.toFixed(digits)} ${unit}` }));
  }

  // The first commit of each month (or day, in a short history), where there is room for its label.
  function dateTicks() {
    const months = new Set(steps.map((step) => step.date.slice(0, 7)));
    const labelOf = (point) => steps[point - 1].date.slice(0, months.size > 2 ? 7 : 10);
    const ticks = [];
    for (const point of points) {
      const isFirst = point === 1 || labelOf(point) !== labelOf(point - 1);
      const hasRoom = !ticks.length || (x(point) - x(ticks.at(-1).point) > 76 && x(point) < chart.clientWidth - 34);
      if (isFirst && hasRoom) ticks.push({ point, label: labelOf(point) });
    }
    return ticks;
  }

  function draw() {
    const right = chart.clientWidth - MARGIN.right;
    const bottom = chart.clientHeight - MARGIN.bottom;
    const costs = curves[curve];
    const ticks = costTicks();
    const [low, high] = [ticks[0].seconds, ticks.at(-1).seconds];
    x = (point) => MARGIN.left + ((right - MARGIN.left) * point) / (steps.length + 1);
    y = (seconds) => bottom - ((bottom - MARGIN.top) * (seconds - low)) / (high - low);
    const stairs = points.filter(jump).map((point) => `H${x(point)}V${y(costs[point])}`);
    chart.replaceChildren(
      ...ticks.flatMap(({ seconds, label }) => [
        svg("path", { class: "grid", d: `M${MARGIN.left} ${y(seconds)}H${right}` }),
        svg("text", { x: MARGIN.left - 6, y: y(seconds) + 4, "text-anchor": "end" }, label),
      ]),
      ...dateTicks().flatMap(({ point, label }) => [
        svg("path", { class: "grid", d: `M${x(point)} ${bottom}v5` }),
        svg("text", { x: x(point), y: bottom + 18, "text-anchor": "middle" }, label),
      ]),
      svg("path", { class: "hover" }),
      svg("path", { class: "cost", d: `M${x(0)} ${y(costs[0])}${stairs.join("")}H${right}` }),
      ...marked().map((point) =>
        svg("circle", { class: jump(point) > 0 ? "rise" : "fall", cx: x(point), cy: y(costs[point]), r: 4 }),
      ),
      svg("path", { class: "cursor" }),
    );
    choose(chosen);
  }

  function upright(point) {
    return `M${x(point)} ${MARGIN.top}V${chart.clientHeight - MARGIN.bottom}`;
  }

  function choose(point) {
    chosen = clamped(point);
    const { id, date, subject, parts, cause } = steps[chosen - 1];
    const moved = signed(jump(chosen), duration(Math.abs(jump(chosen))));
    const effect = `${names[curve]}: ${jump(chosen) ? `${moved}, to` : "still"} ${duration(curves[curve][chosen])}`;
    const [place, detail] = cause ?? [];
    chart.querySelector(".cursor").setAttribute("d", upright(chosen));
    chart.ariaValueNow = chosen;
    chart.ariaValueText = [date, subject, effect, ...(cause ?? [])].join(". ");
    document.getElementById("step").replaceChildren(
      html("p", {}, html("b", {}, subject), " ", html("code", { className: "soft", title: id }, `${id.slice(0, 10)} ${date}`)),
      html("p", {}, effect),
      html("p", { className: "soft" }, (curve ? `${names[0]}: ` : "") + parts),
      cause ? html("p", {}, html("code", {}, place), " ", html("code", { className: "soft" }, detail)) : "",
    );
  }

  // Many commits share a pixel, and the one that the eye picks is the one that moved the curve.
  function pointAt(event) {
    const pixel = event.clientX - chart.getBoundingClientRect().left;
    const near = points.filter((point) => Math.abs(x(point) - pixel) <= REACH);
    return largestFirst(near)[0] ?? clamped(Math.round((pixel - x(0)) / (x(1) - x(0))));
  }

  function pointFor(key) {
    const inOrder = marked().sort((a, b) => a - b);
    return {
      ArrowLeft: chosen - 1,
      ArrowDown: chosen - 1,
      ArrowRight: chosen + 1,
      ArrowUp: chosen + 1,
      PageUp: inOrder.find((point) => point > chosen) ?? chosen,
      PageDown: inOrder.findLast((point) => point < chosen) ?? chosen,
      Home: 1,
      End: steps.length,
    }[key];
  }

  function showCurve(at) {
    curve = at;
    chosen = marked()[0] ?? steps.length;
    draw();
  }

  function curveButton(name, at) {
    const [first, last] = [curves[at][0], curves[at].at(-1)];
    const change = first === last ? "" : signed(last - first, duration(Math.abs(last - first)));
    const input = html("input", { type: "radio", name: "curve", checked: !at, onchange: () => showCurve(at) });
    return html("label", {}, input, name, " ", html("span", { className: "soft" }, change));
  }

  document.getElementById("curves").append(...(names.length > 1 ? names.map(curveButton) : []));
  chart.addEventListener("click", (event) => choose(pointAt(event)));
  chart.addEventListener("pointermove", (event) => chart.querySelector(".hover").setAttribute("d", upright(pointAt(event))));
  chart.addEventListener("pointerleave", () => chart.querySelector(".hover").removeAttribute("d"));
  chart.addEventListener("keydown", (event) => {
    const point = pointFor(event.key);
    if (point === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    choose(point);
  });
  for (const button of document.querySelectorAll(".commit")) {
    button.addEventListener("click", () => {
      choose(1 + steps.findIndex((step) => step.id === button.dataset.commit));
      chart.focus({ preventScroll: true });
      document.getElementById("trend").scrollIntoView({ block: "nearest" });
    });
  }
  document.getElementById("trend").hidden = false;
  showCurve(0);
  new ResizeObserver(draw).observe(chart);
}
