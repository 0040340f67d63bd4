// The page around the picture.

const picture = new Picture(byId("picture"));
let guiltyPlaces = [];
let latestRequest = 0;

function patternsBeside(file, line) {
  const patterns = data.patterns.filter((each) => each.file === Number(file) && each.line === line);
  return element("span", {className: "patterns"}, ...patterns.map(({access, cost, waste}) =>
    element("span", {className: waste ? "wasteful" : ""}, `${access}: ${waste && `${waste}, `}${cost}`)));
}

function showSource(file, pickedLine) {
  if (!data.files[file]) return;
  byId("file").value = file;
  const guilty = guiltyPlaces.filter((place) => place.file === Number(file)).map((place) => place.line);
  const lines = document.createDocumentFragment();
  data.files[file].lines.forEach((text, index) => {
    const className = index + 1 === pickedLine ? "picked" : guilty.includes(index + 1) ? "guilty" : "";
    const line = lines.appendChild(element("div", {className}, element("code", {}, text)));
    line.dataset.line = index + 1;
    if (data.patterns.length > 0) line.append(patternsBeside(file, index + 1));
  });
  const source = byId("source");
  source.replaceChildren(lines);
  const shown = source.children[(pickedLine ?? guilty[0] ?? 1) - 1];
  if (shown) source.scrollTop = shown.offsetTop - source.clientHeight / 3;
}

function pick({block, index}) {
  showSource(block.siteOf(index).file, block.siteOf(index).line);
}

function markInWords({block, index, exact, text}, blocks) {
  if (!exact) return `${text}. It has no event; the dot is on that thread's nearest.`;
  const description = block.describe(index).replace("\n", " ");
  return block.launch.isLaunch && blocks.some((each) => each.launch !== block.launch) ? `${description}, in ${block.launch.title}` : description;
}

// `wanted` holds the blocks to show as {launch, block}. A finding's marks are such, with more.
async function showBlocks(wanted, finding) {
  const MOST_BLOCKS = 3;
  const request = ++latestRequest;
  byId("status").textContent = "Unpacking…";
  byId("picture").ariaBusy = true;
  const isSame = (one, other) => one.launch === other.launch && one.block === other.block;
  const distinct = wanted.filter((each, index) => wanted.findIndex((other) => isSame(each, other)) === index).slice(0, MOST_BLOCKS);
  distinct.sort((a, b) => a.launch - b.launch || a.block - b.block);
  const blocks = await Promise.all(distinct.map(({launch, block}) => Block.load(launch, block)));
  if (request !== latestRequest) return;

  const marks = (finding?.marks ?? []).map((mark) => ({...mark, block: blocks[distinct.findIndex((each) => isSame(each, mark))]})).filter((mark) => mark.block);
  const first = marks[0]?.block ?? blocks[0];
  byId("launch").value = first.launch.id;
  byId("block").replaceChildren(...first.launch.blocks.map(({number, name}) => new Option(name, number)));
  byId("block").value = first.number;
  const events = blocks.reduce((sum, block) => sum + block.column.length, 0).toLocaleString("en");
  const unmarked = finding && marks.length === 0 ? " This finding has no event in the trace." : "";
  byId("status").textContent = `${events} events.${finding?.pair ? " Access 1 races with access 2." : ""}${unmarked}`;
  byId("marks").replaceChildren(...marks.map((mark) => element("li", {}, element("button", {onclick: () => {
    picture.moveCursor(picture.cellOf(mark));
    pick(mark);
  }}, markInWords(mark, blocks)))));
  byId("to-finding").hidden = marks.length === 0;
  picture.show(blocks, marks, Boolean(finding?.pair));
  showMemory(blocks, marks);
  if (guiltyPlaces.length === 0) pick({block: first, index: 0});
  byId("picture").ariaBusy = false;
}

function firstBlockOf(launch) {
  return [{launch: launch.id, block: launch.blocks[0].number}];
}

function showFinding(finding) {
  data.findings.forEach((each, index) => (byId("findings").children[index].ariaPressed = each === finding));
  Object.assign(byId("report"), {hidden: false, textContent: finding.text});
  guiltyPlaces = finding.places;
  if (guiltyPlaces.length > 0) showSource(guiltyPlaces[0].file);
  if (data.launches.length > 0) showBlocks(finding.marks.length > 0 ? finding.marks : firstBlockOf(data.launches[0]), finding);
}

// What is in view, and what is under the cursor, in words.
function describeView() {
  const {column, columns} = picture.view;
  const [first, last, all] = [Math.floor(column) + 1, Math.round(column + columns), picture.columns].map((each) => each.toLocaleString("en"));
  byId("steps").textContent = columns < picture.columns ? `Steps ${first} to ${last} of ${all}.` : "";
  if (!picture.cursor) return;
  const {block, thread, column: step} = picture.cursor;
  const index = block.find(thread, step);
  const text = index === undefined ? `no event here by ${block.threadName(thread)}` : block.describe(index).replace("\n", " ");
  if (byId("cursor").textContent !== text) byId("cursor").textContent = text;
}

function followTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = (isDark) => {
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
    byId("theme").ariaPressed = isDark;
    picture.redraw();
    showMemory(picture.blocks, picture.marks);
  };
  system.onchange = () => apply(system.matches);
  byId("theme").onclick = () => apply(document.documentElement.dataset.theme !== "dark");
  apply(system.matches);
}

function start() {
  followTheme();
  document.title = byId("title").textContent = `warpsan trace of ${data.program}, seed ${data.seed}`;
  byId("notes").append(...data.notes.map((note) => element("li", {}, `Note: ${note}.`)));
  for (const finding of data.findings) {
    byId("findings").append(element("button", {className: finding.severity, onclick: () => showFinding(finding)}, finding.message));
  }
  if (data.findings.length === 0) byId("findings").append("None recorded.");
  for (const [id, file] of Object.entries(data.files)) byId("file").add(new Option(file.path, id));
  for (const launch of data.launches) byId("launch").add(new Option(launch.title, launch.id));
  const categories = new Set(Object.values(data.sites).map((site) => site.category));
  for (const key of ["step", "flight"]) document.querySelector(`.legend .${key}`).hidden = !categories.has(key);

  byId("file").onchange = () => showSource(byId("file").value);
  byId("launch").onchange = () => showBlocks(firstBlockOf(data.launches[byId("launch").selectedIndex]));
  byId("block").onchange = () => showBlocks([{launch: Number(byId("launch").value), block: Number(byId("block").value)}]);
  byId("zoom-in").onclick = () => picture.zoom(2, 2);
  byId("zoom-out").onclick = () => picture.zoom(0.5, 0.5);
  byId("fit").onclick = () => picture.fit();
  byId("to-finding").onclick = () => picture.showMarks();
  byId("picture").addEventListener("viewchange", describeView);
  attachControls(picture, pick);
  explainOnHover(byId("picture"), (event) => {
    const hit = picture.eventAt(event);
    return hit ? hit.block.describe(hit.index) : picture.flightAt(event)?.text;
  });

  showSource(Object.keys(data.files)[0]);
  const opening = data.findings.find((finding) => finding.marks.length > 0) ?? data.findings[0];
  if (opening) showFinding(opening);
  if (data.launches.length === 0) {
    byId("status").textContent = "No lane's event was recorded.";
    byId("picture").ariaBusy = false;
  } else if (!opening) {
    showBlocks(firstBlockOf(data.launches[0]));
  }
}

start();
