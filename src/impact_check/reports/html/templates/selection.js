// What the table, the map and the graph share. Names reach the page as text nodes only, never as markup.
const byId = (id) => document.getElementById(id);
const { files, states, steps, wordings, folders } = JSON.parse(byId("data").textContent);
const number = (value) => value.toLocaleString("en-US");
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

// A folder of the map, a file of the graph, the words searched for, and the unit that the map points to.
const selection = { folder: 0, through: null, search: "", unit: null };
const views = [];

function select(change) {
  Object.assign(selection, { unit: null }, change);
  for (const view of views) view();
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Gives each file the value of the end of its chain, passed through `onward` at each include on the way back.
function alongChains(atEnd, onward) {
  const known = new Map();
  return (start) => {
    const waiting = [];
    let file = start;
    for (; !known.has(file) && steps[file]; file = steps[file][0]) waiting.push(file);
    let value = known.has(file) ? known.get(file) : atEnd(file);
    for (const earlier of waiting.reverse()) known.set(earlier, (value = onward(earlier, value)));
    return value;
  };
}

function chainList(start) {
  const list = element("ol", { className: "chain" });
  let file = start;
  for (; steps[file]; file = steps[file][0]) {
    const [, line, wording] = steps[file];
    const [text, marks] = wordings[wording];
    const place = element("code", {}, files[file] + (line ? `:${line}` : ""));
    const item = element("li", {}, place, " ", element("code", { className: "soft" }, text));
    if (marks) item.append(" ", element("span", { className: "mark" }, marks));
    list.append(item);
  }
  const ending = file in steps ? "changed" : "counted by the policy or the build, with no include chain";
  const label = element("span", { className: "mark end" }, ending);
  list.append(element("li", {}, element("code", {}, files[file]), " ", label));
  return list;
}

for (const section of document.querySelectorAll(".scripted")) section.hidden = false;
