// The graph is drawn in the page already. Choosing a box shows its includes, and lists the units that it counts.
if (byId("graph")) {
  const graph = byId("graph");
  const nodes = [...graph.querySelectorAll(".node")]; // in the order of `boxes`
  const edges = [...graph.querySelectorAll(".edge")];

  function show() {
    const chosen = boxes[selection.box];
    const touches = ({ dataset }) => dataset.from === chosen.path || dataset.to === chosen.path;
    for (const [box, node] of nodes.entries()) {
      if (node.hasAttribute("role")) node.setAttribute("aria-pressed", box === selection.box);
    }
    for (const edge of edges) edge.classList.toggle("faded", Boolean(chosen) && !touches(edge));
    byId("chosen").replaceChildren();
    if (!chosen) return;
    const link = element("a", { href: "#units-section" }, "Its units are listed below.");
    const includes = edges.filter(touches).map((edge) => edge.textContent).filter(Boolean);
    byId("chosen").append(
      element("p", {}, element("b", {}, code(chosen.path)), " ", link),
      element("ul", { class: "rows" }, ...includes.map((text) => element("li", {}, code(text)))),
    );
  }

  // No other filter stays, or the list would be shorter than the box says.
  function choose(box) {
    byId("search").value = "";
    select({ box: box === selection.box ? null : box, folder: 0, search: "" });
  }

  for (const [box, node] of nodes.entries()) {
    if (!node.hasAttribute("role")) continue;
    node.addEventListener("click", () => choose(box));
    node.addEventListener("keydown", (event) => {
      if (event.key === "Enter" || event.key === " ") {
        event.preventDefault();
        choose(box);
      }
    });
  }
  views.push(show);

  // Where the graph is wider than the screen, it says so and opens at the change.
  new ResizeObserver(() => (byId("scrolls").hidden = graph.scrollWidth <= graph.clientWidth)).observe(graph);
  const [frame, changed] = [graph, graph.querySelector(".changed")].map((part) => part.getBoundingClientRect());
  graph.scrollLeft = changed.left - frame.left - (frame.width - changed.width) / 2;
}
