// The graph is drawn in the page already. Choosing a file shows its includes, and narrows the table to its units.
if (byId("graph")) {
  const nodes = [...byId("graph").querySelectorAll(".node")];
  const edges = [...byId("graph").querySelectorAll(".edge")];
  let chosen = null;

  function show() {
    const touches = ({ dataset }) => dataset.from === chosen || dataset.to === chosen;
    for (const node of nodes) node.ariaPressed = String(node.dataset.path === chosen);
    for (const edge of edges) edge.classList.toggle("faded", chosen !== null && !touches(edge));
    byId("chosen").replaceChildren();
    if (chosen === null) return;
    const heading = element("p", {}, element("b", {}, element("code", {}, chosen)));
    if (selection.through !== null) {
      heading.append(" ", element("a", { href: "#units-section" }, "Its units are listed below."));
    }
    const includes = edges.filter(touches).map((edge) => edge.textContent).filter(Boolean);
    const lines = includes.map((text) => element("li", {}, element("code", {}, text)));
    byId("chosen").append(heading, element("ul", { className: "rows" }, ...lines));
  }

  function choose(node) {
    chosen = node.dataset.path === chosen ? null : node.dataset.path;
    // An added header lies beyond the change, so no unit's chain to the change passes through it.
    select({ through: files.indexOf(chosen) in steps ? chosen : null });
  }

  for (const node of nodes) {
    node.addEventListener("click", () => choose(node));
    node.addEventListener("keydown", (event) => {
      if (event.key === "Enter" || event.key === " ") {
        event.preventDefault();
        choose(node);
      }
    });
  }
  views.push(() => {
    if (selection.through === null && files.indexOf(chosen) in steps) chosen = null;
    show();
  });

  // Where the graph is wider than the screen, it opens at the change.
  const [frame, changed] = [byId("graph"), byId("graph").querySelector(".changed")].map((e) => e.getBoundingClientRect());
  byId("graph").scrollLeft = changed.left - frame.left - (frame.width - changed.width) / 2;
}
