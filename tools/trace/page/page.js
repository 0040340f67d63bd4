// The page around the picture. All of the trace's text goes in through textContent.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const picture = new Picture(byId("picture"), data.sites);
let guiltyPlaces = [];
let latestRequest = 0;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function coordinates(index, [x, y]) {
  return `(${index % x},${Math.floor(index / x) % y},${Math.floor(index / x / y)})`;
}

class Block {
  static async load(launchId, number) {
    const launch = data.launches.find((each) => each.id === launchId);
    const packed = atob(launch.blocks.find((each) => each.number === number).events);
    const bytes = new Uint8Array(packed.length).map((_, index) => packed.charCodeAt(index));
    const text = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
    return new Block(launch, number, text.split("\n").map((field) => field.split("\t")));
  }

  constructor(launch, number, [column, thread, site, object, offset, label, value, result, source]) {
    Object.assign(this, {launch, number, label, value, result});
    for (const [name, field] of Object.entries({column, thread, site, object, offset, source})) this[name] = field.map(Number);
    ({name: this.name, flights: this.flights} = launch.blocks.find((each) => each.number === number));
    this.columns = this.column.reduce((most, each) => Math.max(most, each), 0) + 1;
    this.threads = Math.max(launch.shape[0] * launch.shape[1] * launch.shape[2], 1);
    this.byThread = Array.from({length: this.threads}, () => []);
    this.thread.forEach((each, index) => this.byThread[each]?.push(index));
  }

  // The thread's events whose columns are from `first` up to `end`.
  between(thread, first, end) {
    const events = this.byThread[thread] ?? [];
    const search = (column) => {
      let [low, high] = [0, events.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if (this.column[events[middle]] < column) low = middle + 1;
        else high = middle;
      }
      return low;
    };
    return events.slice(search(first), search(end));
  }

  find(thread, column) {
    return this.between(thread, column, column + 1)[0];
  }

  linesIn(column) {
    const events = this.byThread.flatMap((_, thread) => this.between(thread, column, column + 1));
    return new Set(events.map((index) => data.sites[this.site[index]].line));
  }

  caption(index) {
    const [label, value, result] = [this.label[index], this.value[index], this.result[index]];
    if (this.source[index] >= 0) return `${result || "?"} from lane ${this.source[index]}`;
    const change = result ? `${value} → ${result}` : value;
    return this.object[index] && change ? `${label} = ${change}` : change || label;
  }

  describe(index) {
    const site = data.sites[this.site[index]];
    const thread = this.thread[index];
    const mask = site.category === "warp" && this.value[index] ? ` (${this.label[index]}, input ${this.value[index]})` : "";
    return `${site.kind} ${this.caption(index)}${mask} at line ${site.line}\n` +
        `by ${this.name}, thread ${coordinates(thread, this.launch.shape)}: warp ${Math.floor(thread / LANES)}, lane ${thread % LANES}`;
  }
}

function showSource(file, pickedLine) {
  if (!data.files[file]) return;
  byId("file").value = file;
  const guilty = guiltyPlaces.filter((place) => place.file === Number(file)).map((place) => place.line);
  const lines = document.createDocumentFragment();
  data.files[file].lines.forEach((text, index) => {
    const className = index + 1 === pickedLine ? "picked" : guilty.includes(index + 1) ? "guilty" : "";
    lines.appendChild(element("div", {className}, text)).dataset.line = index + 1;
  });
  const source = byId("source");
  source.replaceChildren(lines);
  const shown = source.children[(pickedLine ?? guilty[0] ?? 1) - 1];
  if (shown) source.scrollTop = shown.offsetTop - source.clientHeight / 2;
}

function drawObject(canvas, object, touched, racing) {
  const pen = canvas.getContext("2d");
  const fill = (cell, top, height, color, alpha = 1) => {
    Object.assign(pen, {fillStyle: color, globalAlpha: alpha});
    pen.fillRect(cell, top, 1, height);
  };
  const [read, write, barrier, race] = ["read", "write", "barrier", "race"].map(themeColor);
  const most = Math.log(1 + Math.max(...object.reads, ...object.writes));
  for (const [counts, top, color] of [[object.reads, 0, read], [object.writes, 5, write]]) {
    counts.forEach((count, cell) => count > 0 && fill(cell, top, 5, color, 0.25 + 0.75 * Math.log(1 + count) / most));
  }
  for (const cell of touched) fill(cell, 10, 2, barrier);
  for (const cell of racing) fill(cell, 0, 12, race);
}

function showMemory(blocks, pair) {
  const objects = new Map(data.objects.map((object) => [object.id, {object, touched: new Set(), racing: new Set()}]));
  const mark = (block, index, set) => {
    const entry = objects.get(block.object[index]);
    entry?.[set].add(Math.floor(block.offset[index] / entry.object.cellBytes));
  };
  for (const block of blocks) block.object.forEach((_, index) => mark(block, index, "touched"));
  for (const {block, index} of pair) mark(block, index, "racing");

  const MOST_OBJECTS = 200;
  const ranked = [...objects.values()].sort((a, b) => b.racing.size - a.racing.size || (b.touched.size > 0) - (a.touched.size > 0));
  byId("memory").replaceChildren(...ranked.slice(0, MOST_OBJECTS).flatMap(({object, touched, racing}) => {
    const canvas = element("canvas", {width: object.reads.length, height: 12});
    drawObject(canvas, object, touched, racing);
    explainOnHover(canvas, (event) => {
      const cell = Math.min(Math.floor(event.offsetX / canvas.clientWidth * canvas.width), canvas.width - 1);
      return `bytes ${cell * object.cellBytes} to ${(cell + 1) * object.cellBytes - 1} of ${object.name}\n` +
          `reads: ${object.reads[cell]}, writes: ${object.writes[cell]}`;
    });
    return [element("p", {}, element("b", {}, object.name), ` ${object.about}`), canvas];
  }), ranked.length > MOST_OBJECTS ? `and ${ranked.length - MOST_OBJECTS} more` : "");
}

function explainOnHover(target, explain) {
  const tip = byId("tip");
  target.addEventListener("pointermove", (event) => {
    tip.textContent = explain(event) ?? "";
    tip.hidden = tip.textContent === "";
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth))}px`;
    tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight)}px`;
  });
  target.addEventListener("pointerleave", () => (tip.hidden = true));
}

// `wanted` holds one {launch, block}, or the two accesses of a race with an index each.
async function showBlocks(wanted) {
  const request = ++latestRequest;
  byId("status").textContent = "Unpacking…";
  const first = await Block.load(wanted[0].launch, wanted[0].block);
  const other = wanted.at(-1);
  const together = other.launch === wanted[0].launch && other.block === wanted[0].block;
  const blocks = together ? [first] : [first, await Block.load(other.launch, other.block)];
  if (request !== latestRequest) return;

  const pair = wanted.length === 2 ? [{block: first, index: wanted[0].index}, {block: blocks.at(-1), index: other.index}] : [];
  byId("launch").value = first.launch.id;
  byId("block").replaceChildren();
  for (const {number, name} of first.launch.blocks) byId("block").add(new Option(name, number));
  byId("block").value = first.number;
  const events = blocks.reduce((sum, block) => sum + block.column.length, 0).toLocaleString("en");
  const race = pair.map(({block, index}) => block.describe(index).replace("\n", " ")).join(" races with the ");
  byId("status").textContent = `${events} events in ${blocks.map((block) => block.name).join(" and ")}.${race && ` The ${race}.`}`;
  byId("picture").ariaLabel = byId("status").textContent;
  showMemory(blocks, pair);
  picture.show(blocks, pair);
  if (guiltyPlaces.length === 0) showSource(data.sites[first.site[0]].file, data.sites[first.site[0]].line);
}

function showLaunch(launch) {
  return showBlocks([{launch: launch.id, block: launch.blocks[0].number}]);
}

function showFinding(finding) {
  data.findings.forEach((each, index) => (byId("findings").children[index].ariaPressed = each === finding));
  Object.assign(byId("report"), {hidden: false, textContent: finding.text});
  guiltyPlaces = finding.places.filter((place, index) => index === 0 || ["read", "write", "atomic"].includes(place.role));
  if (guiltyPlaces.length > 0) showSource(guiltyPlaces[0].file);
  if (finding.pair) showBlocks(finding.pair);
}

function start() {
  document.title = byId("title").textContent = `warpsan trace of ${data.program}, seed ${data.seed}`;
  byId("notes").append(...data.notes.map((note) => element("li", {}, `Note: ${note}.`)));
  for (const finding of data.findings) {
    byId("findings").append(element("button", {className: finding.severity, onclick: () => showFinding(finding)}, finding.message));
  }
  if (data.findings.length === 0) byId("findings").append("None recorded.");
  for (const [id, file] of Object.entries(data.files)) byId("file").add(new Option(file.path, id));
  for (const launch of data.launches) byId("launch").add(new Option(launch.title, launch.id));

  byId("file").onchange = () => showSource(byId("file").value);
  byId("launch").onchange = () => showLaunch(data.launches[byId("launch").selectedIndex]);
  byId("block").onchange = () => showBlocks([{launch: Number(byId("launch").value), block: Number(byId("block").value)}]);
  byId("zoom-in").onclick = () => picture.zoom(2, 2);
  byId("zoom-out").onclick = () => picture.zoom(0.5, 0.5);
  byId("fit").onclick = () => picture.fit();
  byId("picture").addEventListener("viewchange", () => {
    const {column, columns} = picture.view;
    const [first, last, all] = [Math.floor(column) + 1, Math.round(column + columns), picture.columns].map((each) => each.toLocaleString("en"));
    byId("steps").textContent = columns < picture.columns ? `Steps ${first} to ${last} of ${all}.` : "";
  });
  byId("picture").onclick = (event) => {
    const hit = picture.eventAt(event);
    const site = hit && data.sites[hit.block.site[hit.index]];
    if (site) showSource(site.file, site.line);
  };
  explainOnHover(byId("picture"), (event) => {
    const hit = picture.eventAt(event);
    return hit ? hit.block.describe(hit.index) : picture.flightAt(event)?.text;
  });

  showSource(Object.keys(data.files)[0]);
  const opening = data.findings.find((finding) => finding.pair) ?? data.findings[0];
  if (opening) showFinding(opening);
  if (data.launches.length === 0) byId("status").textContent = "No lane's event was recorded.";
  else if (!opening?.pair) showLaunch(data.launches[0]);
}

start();
