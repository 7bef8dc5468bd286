// Units are painted on a canvas. The folders in view are buttons laid over it, for the keyboard and screen readers.
{
  const LABEL = 18;
  const MARGINS = [0, 6, 3, 1]; // by depth
  const map = byId("map");
  const canvas = map.querySelector("canvas");
  const pen = canvas.getContext("2d");
  let grids = [];
  let painted = null;

  for (const [position, folder] of folders.entries()) {
    const units = folder.units ?? [];
    Object.assign(folder, { position, children: [], total: units.length });
    folder.lit = units.filter((unit) => states[unit]).length;
    folders[folder.parent]?.children.push(folder);
  }
  for (const folder of folders.slice(1).reverse()) {
    folders[folder.parent].total += folder.total;
    folders[folder.parent].lit += folder.lit;
  }

  const nameOf = (folder) => folder.path.slice(folders[folder.parent]?.path.length).slice(0, -1) || "repository";
  const summary = (folder) => `${number(folder.lit)} of ${count(folder.total, "unit")} rebuilt`;
  const styleOf = (id, property) => getComputedStyle(byId(id))[property];

  function goTo(folder) {
    select({ folder: folder.position });
    byId("crumbs").lastChild.focus({ preventScroll: true });
  }

  function paintUnits(units, x, y, width, height, looks) {
    const rows = Math.min(Math.max(Math.round(Math.sqrt((units.length * height) / width)), 1), units.length);
    for (let row = 0; row < rows; row++) {
      const some = units.slice(Math.floor((row * units.length) / rows), Math.floor(((row + 1) * units.length) / rows));
      const [across, down] = [width / some.length, height / rows];
      const gap = Math.min(across, down) > 5 ? 1 : 0;
      grids.push({ units: some, x, y: y + row * down, across, down });
      // Edges on whole pixels leave no seams between cells.
      const snap = (value) => Math.round(value * devicePixelRatio) / devicePixelRatio;
      const [top, bottom] = [snap(y + row * down), snap(y + (row + 1) * down)];
      for (const [column, unit] of some.entries()) {
        const [left, right] = [snap(x + column * across), snap(x + (column + 1) * across)];
        pen.fillStyle = looks.states[states[unit]];
        pen.fillRect(left, top, right - left - gap, bottom - top - gap);
        if (across > 64 && down > 24) {
          pen.fillStyle = states[unit] === 1 ? looks.onLit : looks.text;
          write(files[unit].split("/").pop(), left + 4, top + 15, across - 9);
        }
      }
    }
  }

  function write(text, x, y, room) {
    let kept = text.length;
    const cut = () => (kept < text.length ? `${text.slice(0, kept)}…` : text);
    while (kept > 1 && pen.measureText(cut()).width > room) kept--;
    pen.fillText(cut(), x, y);
  }

  function paintFolder(folder, x, y, width, height, depth, looks) {
    const margin = Math.min(width, height) < 10 ? 0 : (MARGINS[depth] ?? 0);
    [width, height] = [width - margin, height - margin];
    if (depth === 1 && folder.path && width * height > 16) {
      const label = `${folder.path}: ${summary(folder)}`;
      const button = element("button", { type: "button", ariaLabel: label, onclick: () => goTo(folder) });
      button.style.cssText = `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px`;
      byId("folders").append(button);
    }
    if (depth && depth < 3 && folder.path && width > 40 && height > 28 + 8 * depth) {
      pen.font = `${depth === 1 ? "bold " : ""}${looks.font}`;
      const figures = `  ${number(folder.lit)}/${number(folder.total)}`;
      const fits = pen.measureText(nameOf(folder) + figures).width < width - 8;
      pen.fillStyle = depth === 1 ? looks.text : looks.soft;
      write(nameOf(folder) + (fits ? figures : ""), x + 1, y + 13, width - 4);
      pen.font = looks.font;
      [y, height] = [y + LABEL, height - LABEL];
    }
    if (folder.units) paintUnits(folder.units, x, y, width, height, looks);
    for (const child of folder.children) {
      // On a phone the map stands upright, and so does its layout.
      const [a, b, c, d] = child.box;
      const [left, top, wide, high] = map.clientWidth < map.clientHeight ? [b, a, d, c] : child.box;
      paintFolder(child, x + left * width, y + top * height, wide * width, high * height, depth + 1, looks);
    }
  }

  function paint() {
    const folder = (painted = folders[selection.folder]);
    const { clientWidth: width, clientHeight: height } = map;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    pen.scale(devicePixelRatio, devicePixelRatio);
    const font = (pen.font = `11.5px ${styleOf("map", "fontFamily")}`);
    grids = [];
    byId("folders").replaceChildren();
    paintFolder(folder, 0, 0, width, height, 0, {
      font,
      states: [0, 1, 2].map((state) => styleOf(`state-${state}`, "backgroundColor")),
      onLit: styleOf("state-1", "color"),
      text: styleOf("map", "color"),
      soft: styleOf("pointed", "color"),
    });
    byId("pointed").textContent = summary(folder);
  }

  function showFolder() {
    byId("crumbs").replaceChildren();
    for (let folder = folders[selection.folder]; folder; folder = folders[folder.parent]) {
      const shown = folder;
      byId("crumbs").prepend(element("button", { type: "button", onclick: () => goTo(shown) }, nameOf(folder)));
    }
    paint();
  }

  function unitAt(event) {
    const corner = map.getBoundingClientRect();
    const [x, y] = [event.clientX - corner.left, event.clientY - corner.top];
    const at = (grid) => grid.units[Math.floor((x - grid.x) / grid.across)];
    const grid = grids.find((grid) => y >= grid.y && y < grid.y + grid.down && at(grid) !== undefined);
    return grid && at(grid);
  }

  map.addEventListener("pointermove", (event) => {
    const unit = unitAt(event);
    const about = unit === undefined ? event.target.ariaLabel : `${files[unit]}: ${states[unit] ? "rebuilt" : "untouched"}`;
    byId("pointed").textContent = about ?? summary(painted);
  });
  map.addEventListener("pointerleave", () => (byId("pointed").textContent = summary(painted)));
  map.addEventListener("focusin", (event) => (byId("pointed").textContent = event.target.ariaLabel));
  canvas.addEventListener("click", (event) => states[unitAt(event)] && select({ unit: unitAt(event) }));
  byId("map-section").addEventListener("keydown", (event) => {
    if (event.key === "Escape" && selection.folder) goTo(folders[painted.parent]);
  });
  addEventListener("themechange", paint);
  new ResizeObserver(paint).observe(map);
  views.push(() => painted === folders[selection.folder] || showFolder());
  showFolder();
}
