// The rebuilt units, surest first. Rows are made a page at a time, so that tens of thousands of units cost nothing.
{
  const PAGE = 25;
  const NAMED = 3; // of the units that a search finds but that are not rebuilt
  const body = byId("units").tBodies[0];
  const units = [...states.keys()];
  const rebuilt = units.filter((unit) => states[unit]).sort((a, b) => states[a] - states[b]);
  const lowered = units.map((unit) => files[unit].toLowerCase());
  let matching = [];
  let shown = 0;

  function row(unit) {
    const chain = chainOf(unit);
    const opener = element("button", { type: "button", "aria-expanded": false }, ...breakable(files[unit]));
    const name = element("td", {}, opener);
    if (states[unit] === LIKELY) name.append(element("span", { class: "mark state end" }, "likely"));
    if (states[unit] === POSSIBLE) name.append(element("span", { class: "mark state" }, "possible"));
    const made = element(
      "tr",
      { class: "unit" },
      name,
      element("td", { class: "wide soft" }, code(chain.end === unit ? "itself" : files[chain.end])),
      element("td", { class: "figure" }, chain.includes ? number(chain.includes.length) : "no chain"),
    );
    made.addEventListener("click", () => {
      const opening = opener.getAttribute("aria-expanded") === "false";
      opener.setAttribute("aria-expanded", opening);
      if (!opening) return made.nextSibling.remove();
      const columns = [...made.cells].filter((cell) => cell.offsetWidth).length;
      made.after(element("tr", {}, element("td", { colspan: columns }, chainList(chain))));
      made.nextSibling.scrollIntoView({ block: "nearest" });
    });
    return made;
  }

  function showMore(rows) {
    const made = matching.slice(shown, (shown += rows)).map(row);
    body.append(...made);
    byId("more").hidden = shown >= matching.length;
    return made[0];
  }

  function clear(filters) {
    select(filters);
    byId("search").focus();
  }

  function chips() {
    const { folder, box } = selection;
    const chip = (label, filters) =>
      button({ "aria-label": `Clear the filter: ${label}` }, () => clear(filters), ...breakable(`${label} ×`));
    const made = [];
    if (folder) made.push(chip(`in ${folders[folder].path}`, { folder: 0 }));
    if (box !== null) made.push(chip(boxes[box].filter, { box: null }));
    return made;
  }

  // Returns paragraphs on the units that a search finds and the table does not list.
  function missing(found) {
    if (!found.length) return [element("p", {}, "No unit has that in its path.")];
    const notes = [];
    const untouched = found.filter((unit) => states[unit] === UNTOUCHED);
    const hidden = found.length - untouched.length - matching.length;
    if (hidden) {
      const show = button({}, () => clear({ folder: 0, box: null }), "Clear the filter");
      notes.push(element("p", {}, `The filter hides ${count(hidden, "matching unit")}. `, show));
    }
    if (untouched.length) {
      const names = untouched.slice(0, NAMED).flatMap((unit, at) => [at ? ", " : "", code(files[unit])]);
      const more = untouched.length > NAMED ? ` and ${number(untouched.length - NAMED)} more` : "";
      notes.push(element("p", {}, ...names, `${more} ${untouched.length === 1 ? "is" : "are"} not rebuilt.`));
    }
    return notes;
  }

  function show() {
    const { folder, box, search, unit: pointed } = selection;
    const terms = search.toLowerCase().split(/\s+/).filter(Boolean);
    const isFound = (unit) => terms.every((term) => lowered[unit].includes(term));
    const isInFilter = (unit) => files[unit].startsWith(folders[folder].path) && (box === null || isInBox(boxes[box], unit));
    matching = rebuilt.filter((unit) => isFound(unit) && isInFilter(unit));
    if (pointed !== null) matching = [pointed, ...matching.filter((unit) => unit !== pointed)];

    byId("count").textContent = `${number(matching.length)} of ${count(rebuilt.length, "unit")}`;
    byId("filters").replaceChildren(...chips());
    byId("missing").replaceChildren(...(terms.length ? missing(units.filter(isFound)) : []));
    byId("units").hidden = !matching.length;
    body.replaceChildren();
    shown = 0;
    const first = showMore(PAGE);
    if (pointed !== null) {
      first.querySelector("button").focus();
      first.click();
    }
  }

  byId("search").addEventListener("input", (event) => select({ search: event.target.value }));
  byId("more").addEventListener("click", () => showMore(4 * PAGE).querySelector("button").focus());
  addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== byId("search")) {
      event.preventDefault();
      byId("search").focus();
    }
  });
  views.push(show);
  show();
}
