// What the table, the map and the graph share. Names reach the page as text nodes only, never as markup.
const byId = (id) => document.getElementById(id);
const { files, states, steps, wordings, causes, boxes, folders } = JSON.parse(byId("data").textContent);
const number = (value) => value.toLocaleString("en-US");
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

const [UNTOUCHED, CERTAIN, LIKELY, POSSIBLE] = [0, 1, 2, 3];
const STATE_NAMES = ["not rebuilt", "rebuilt", "likely rebuilt", "possibly rebuilt"];

// A folder of the map, a box of the graph, the words searched for, and the unit that the map points to.
const selection = { folder: 0, box: null, search: "", unit: null };
const views = [];

function select(change) {
  Object.assign(selection, { unit: null }, change);
  for (const view of views) view();
}

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function button(attributes, onClick, ...children) {
  const made = element("button", { type: "button", ...attributes }, ...children);
  made.addEventListener("click", onClick);
  return made;
}

// Returns nodes for the text that may wrap after each slash, so that a path does not break inside a name.
function breakable(text) {
  return text.split("/").flatMap((part, at) => (at ? ["/", element("wbr", {}), part] : [part]));
}

const code = (text, attributes = {}) => element("code", attributes, ...breakable(text));

// A box's units are four to a hexadecimal digit.
const isInBox = (box, unit) => (parseInt(box.units[unit >> 2] ?? "0", 16) >> (unit & 3)) & 1;

// Returns the unit's includes, each as [file, line, wording], and the changed file at their end.
// While a box is chosen, the chain passes through it. A unit that is rebuilt for another reason has no includes.
function chainOf(unit) {
  const detours = boxes[selection.box]?.detours ?? {};
  const stepOf = (file) => (file in detours ? detours[file] : steps[file]);
  if (stepOf(unit) === undefined) return { includes: null, end: causes[unit] };
  const includes = [];
  let file = unit;
  for (let step = stepOf(file); step; step = stepOf(file)) {
    const [target, line, wording] = step;
    includes.push([file, line, wording]);
    file = target;
  }
  return { includes, end: file };
}

function chainList({ includes, end }) {
  const list = element("ol", { class: "chain" });
  for (const [file, line, wording] of includes ?? []) {
    const [text, marks] = wordings[wording];
    const item = element("li", {}, code(files[file] + (line ? `:${line}` : "")), " ", code(text, { class: "soft" }));
    if (marks) item.append(" ", element("span", { class: "mark" }, marks));
    list.append(item);
  }
  const last = element("li", {}, code(files[end]), " ", element("span", { class: "mark end" }, "changed"));
  if (!includes) last.append(" The policy or the build says that it rebuilds this unit, with no include chain.");
  list.append(last);
  return list;
}

for (const section of document.querySelectorAll(".scripted")) section.hidden = false;
