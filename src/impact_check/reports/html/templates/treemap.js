// Units are painted on a canvas. The folders in view are buttons laid over it, for the keyboard and screen readers.
{
  const LABEL = 16;
  const LETTERS = 6; // the fewest that a name is cut to
  const MARGINS = [0, 6, 4, 2]; // by depth; deeper folders have no margin and no name
  const LEAST_HEIGHTS = [0, 24, 30, 70]; // for a name, by depth
  const LISTED = 8; // the most inner folders that are named below the map
  const map = byId("map");
  const canvas = map.querySelector("canvas");
  const pen = canvas.getContext("2d");
  let grids = [];
  let unnamed = []; // the folders in view that are too small for their names
  let painted = null;

  for (const [position, folder] of folders.entries()) {
    const units = folder.units ?? [];
    Object.assign(folder, { position, children: [], total: units.length });
    folder.lit = units.filter((unit) => states[unit]).length;
    folder.possible = units.filter((unit) => states[unit] === POSSIBLE).length;
    folders[folder.parent]?.children.push(folder);
  }
  for (const folder of folders.slice(1).reverse()) {
    for (const sum of ["total", "lit", "possible"]) folders[folder.parent][sum] += folder[sum];
  }

  const nameOf = (folder) => folder.path.slice(folders[folder.parent]?.path.length).slice(0, -1) || "repository";
  const summary = (folder) => {
    const doubt = folder.possible ? `, ${number(folder.possible)} of them only possibly` : "";
    return `${number(folder.lit)} of ${count(folder.total, "unit")} rebuilt${doubt}`;
  };
  const unitsOf = (folder) => folder.units ?? folder.children.flatMap(unitsOf);
  const styleOf = (id, property) => getComputedStyle(byId(id))[property];

  function goTo(folder) {
    select({ folder: folder.position });
    byId("crumbs").lastChild.focus({ preventScroll: true });
  }

  function paintUnits(units, x, y, width, height, looks) {
    pen.font = looks.font;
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
          pen.fillStyle = states[unit] === CERTAIN ? looks.onLit : looks.text;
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

  // Returns the height that the name takes from the top of the folder's box, or null if there is no room for it.
  function paintName(folder, x, y, width, height, depth, looks) {
    const name = folder.path ? nameOf(folder) : "other files";
    const figures = `  ${number(folder.lit)}/${number(folder.total)}`;
    pen.font = depth === 1 ? `bold ${looks.font}` : looks.font;
    const fits = (text) => pen.measureText(text).width < width - 4;
    if (height < LEAST_HEIGHTS[depth] || !(fits(name) || fits(`${name.slice(0, LETTERS)}…`))) return null;
    pen.fillStyle = depth === 1 ? looks.text : looks.soft;
    write(fits(name + figures) ? name + figures : name, x + 1, y + 12, width - 4);
    return LABEL;
  }

  function paintFolder(folder, x, y, width, height, depth, looks) {
    const margin = Math.min(width, height) < 10 ? 0 : (MARGINS[depth] ?? 0);
    [width, height] = [width - margin, height - margin];
    if (depth === 1 && folder.path && width * height > 16) {
      const over = button({ "aria-label": `${folder.path}: ${summary(folder)}` }, () => goTo(folder));
      over.style.cssText = `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px`;
      byId("folders").append(over);
    }
    if (depth > 0 && depth < MARGINS.length) {
      const taken = paintName(folder, x, y, width, height, depth, looks);
      if (taken !== null) [y, height] = [y + taken, height - taken];
      else if (folder.path && (depth === 1 || (depth === 2 && folder.lit))) unnamed.push(folder);
      // What has no name is not divided further, so that it shows as one block.
      if (taken === null) return paintUnits(unitsOf(folder), x, y, width, height, looks);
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
    unnamed = [];
    byId("folders").replaceChildren();
    paintFolder(folder, 0, 0, width, height, 0, {
      font,
      states: STATE_NAMES.map((_, state) => styleOf(`state-${state}`, "backgroundColor")),
      onLit: styleOf("state-1", "color"),
      text: styleOf("map", "color"),
      soft: styleOf("pointed", "color"),
    });
    byId("pointed").textContent = summary(folder);
    listUnnamed();
  }

  function listUnnamed() {
    const label = (folder) => `${folder.path.slice(painted.path.length, -1)} ${number(folder.lit)}/${number(folder.total)}`;
    const listed = unnamed.sort((a, b) => b.lit - a.lit).filter((folder, at) => at < LISTED || folder.parent === painted.position);
    const buttons = listed.map((folder) => button({}, () => goTo(folder), label(folder)));
    byId("unnamed").replaceChildren("Small folders:", ...buttons);
    byId("unnamed").hidden = !unnamed.length;
  }

  function showFolder() {
    byId("crumbs").replaceChildren();
    for (let folder = folders[selection.folder]; folder; folder = folders[folder.parent]) {
      const shown = folder;
      byId("crumbs").prepend(button({}, () => goTo(shown), nameOf(folder)));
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
    const about = unit === undefined ? event.target.getAttribute("aria-label") : `${files[unit]}: ${STATE_NAMES[states[unit]]}`;
    byId("pointed").textContent = about ?? summary(painted);
  });
  map.addEventListener("pointerleave", () => (byId("pointed").textContent = summary(painted)));
  map.addEventListener("focusin", (event) => (byId("pointed").textContent = event.target.getAttribute("aria-label")));
  canvas.addEventListener("click", (event) => states[unitAt(event)] && select({ unit: unitAt(event) }));
  addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !selection.folder) return;
    event.preventDefault(); // A search box would lose its text.
    if (byId("map-section").contains(event.target)) goTo(folders[painted.parent]);
    else select({ folder: painted.parent });
  });
  addEventListener("themechange", paint);
  new ResizeObserver(paint).observe(map);
  views.push(() => painted === folders[selection.folder] || showFolder());
  showFolder();
}
