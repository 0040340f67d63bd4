"use strict";

const LANES = 32;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

// All of the trace's text goes into the page through this, or through textContent.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function themeColor(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

function coordinates(index, [x, y]) {
  return `(${index % x},${Math.floor(index / x) % y},${Math.floor(index / x / y)})`;
}

// The events of one block, field by field. A copy or a fill is a block of one thread.
class Block {
  static async load(launchId, number) {
    const launch = data.launches.find((each) => each.id === launchId);
    const stored = launch.blocks.find((each) => each.number === number);
    const packed = atob(stored.events);
    const bytes = new Uint8Array(packed.length).map((_, index) => packed.charCodeAt(index));
    const text = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
    return new Block(launch, stored, text.split("\n").map((field) => field.split("\t")));
  }

  constructor(launch, {number, name, flights}, [column, thread, site, object, offset, label, role, value, result, source]) {
    Object.assign(this, {launch, number, name, flights, label, role, value, result});
    for (const [key, field] of Object.entries({column, thread, site, object, offset, source})) this[key] = field.map(Number);
    this.title = launch.isLaunch ? `${launch.title}, ${name}` : launch.title;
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

  siteOf(index) {
    return data.sites[this.site[index]];
  }

  linesIn(column) {
    const events = this.byThread.flatMap((_, thread) => this.between(thread, column, column + 1));
    return new Set(events.map((index) => this.siteOf(index).line));
  }

  caption(index) {
    const [label, value, result] = [this.label[index], this.value[index], this.result[index]];
    if (this.source[index] >= 0) return `${result || "?"} from lane ${this.source[index]}`;
    const change = result ? `${value} → ${result}` : value;
    return this.object[index] && change ? `${label} = ${change}` : change || label;
  }

  threadName(thread) {
    if (!this.launch.isLaunch) return this.title;
    return `${this.name}, thread ${coordinates(thread, this.launch.shape)}: warp ${Math.floor(thread / LANES)}, lane ${thread % LANES}`;
  }

  describe(index) {
    const site = this.siteOf(index);
    const mask = site.category === "warp" && this.value[index] ? ` (${this.label[index]}, input ${this.value[index]})` : "";
    const who = this.role[index].trim() || `by ${this.threadName(this.thread[index])}`;
    return `${`${site.kind} ${this.caption(index)}`.trim()}${mask} at line ${site.line}\n${who}`;
  }
}
