// The rebuilt units, likely ones first. Rows are made a page at a time, so that tens of thousands of units cost nothing.
if (byId("units")) {
  const PAGE = 25;
  const body = byId("units").tBodies[0];
  const rebuilt = [...states.keys()].filter((unit) => states[unit]).sort((a, b) => states[a] - states[b]);
  const lowered = files.map((path) => path.toLowerCase());
  const endOf = alongChains((file) => file, (_, end) => end);
  const lengthOf = alongChains(() => 0, (_, length) => length + 1);
  let matching = [];
  let shown = 0;

  function row(unit) {
    const button = element("button", { type: "button", ariaExpanded: "false" }, files[unit]);
    const cause = steps[unit] ? files[endOf(unit)] : unit in steps ? "itself" : "";
    const made = element(
      "tr",
      { className: "unit" },
      element("td", {}, button),
      element("td", { className: "wide soft" }, element("code", {}, cause)),
      element("td", { className: "figure" }, steps[unit] ? number(lengthOf(unit)) : ""),
    );
    made.addEventListener("click", () => {
      const opening = button.ariaExpanded === "false";
      button.ariaExpanded = String(opening);
      if (opening) made.after(element("tr", {}, element("td", { colSpan: 3 }, chainList(unit))));
      else made.nextSibling.remove();
    });
    return made;
  }

  function showMore(rows) {
    const made = matching.slice(shown, (shown += rows)).map(row);
    body.append(...made);
    byId("more").hidden = shown >= matching.length;
    return made[0];
  }

  function chip(label, change) {
    const onclick = () => {
      select(change);
      byId("search").focus();
    };
    return element("button", { type: "button", ariaLabel: `Clear the filter: ${label}`, onclick }, `${label} ×`);
  }

  function show() {
    const { folder, through, search, unit: pointed } = selection;
    const terms = search.toLowerCase().split(/\s+/);
    const prefix = folders[folder].path;
    const isThrough = (file) => files[file] === through;
    const passes = alongChains(isThrough, (file, later) => later || isThrough(file));
    matching = rebuilt.filter(
      (unit) =>
        files[unit].startsWith(prefix) &&
        terms.every((term) => lowered[unit].includes(term)) &&
        (through === null || passes(unit)),
    );
    if (pointed !== null) matching = [pointed, ...matching.filter((unit) => unit !== pointed)];
    byId("count").textContent = `${number(matching.length)} of ${count(rebuilt.length, "unit")}`;
    byId("filters").replaceChildren(
      folder ? chip(`in ${prefix}`, { folder: 0 }) : "",
      through === null ? "" : chip(`through ${through}`, { through: null }),
    );
    body.replaceChildren();
    shown = 0;
    const first = showMore(PAGE);
    if (pointed !== null) {
      first.click();
      first.querySelector("button").focus();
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
