"use strict";

const LANES = 32;

function themeColor(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

// One or two blocks, with a row for each thread and a column for each step.
class Picture {
  static LEFT = 64;
  static TOP = 18;
  static GAP = 6; // rows between two blocks
  static LEGIBLE = 60; // columns

  constructor(canvas, sites) {
    this.canvas = canvas;
    this.sites = sites;
    this.colors = new Map(Object.entries(sites).map(([id, site]) => [Number(id), themeColor(site.category)]));
    this.show([], []);
    new ResizeObserver(() => this.draw()).observe(canvas);
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const factor = (event.deltaY || event.deltaX) < 0 ? 1.3 : 1 / 1.3;
      this.zoom(factor, event.shiftKey ? 1 : factor, this.pointAt(event));
    });
    canvas.addEventListener("pointermove", (event) => {
      if (event.buttons !== 1) return;
      this.setView(this.view.column - event.movementX / this.cellWidth, this.view.columns,
                   this.view.row - event.movementY / this.cellHeight, this.view.rows);
    });
  }

  // `pair` is empty, or the two racing accesses as {block, index}.
  show(blocks, pair) {
    this.blocks = blocks;
    this.pair = pair;
    this.firstRows = new Map();
    this.rows = 0;
    for (const block of blocks) {
      if (this.rows > 0) this.rows += Picture.GAP;
      this.firstRows.set(block, this.rows);
      this.rows += block.threads;
    }
    this.columns = Math.max(1, ...blocks.map((block) => block.columns));
    // A long history opens at its start, or around the race.
    const ends = pair.map(({block, index}) => block.column[index]);
    const [first, last] = ends.length > 0 ? [Math.min(...ends), Math.max(...ends)] : [0, 0];
    const columns = Math.max(Picture.LEGIBLE, (last - first + 1) * 1.2);
    this.setView((first + last + 1 - columns) / 2, columns, 0, this.rows);
  }

  fit() {
    this.setView(0, this.columns, 0, this.rows);
  }

  get cellWidth() {
    return (this.canvas.clientWidth - Picture.LEFT) / this.view.columns;
  }

  get cellHeight() {
    return (this.canvas.clientHeight - Picture.TOP) / this.view.rows;
  }

  x(column) {
    return Picture.LEFT + (column - this.view.column) * this.cellWidth;
  }

  y(row) {
    return Picture.TOP + (row - this.view.row) * this.cellHeight;
  }

  pointAt(event) {
    return {
      column: this.view.column + (event.offsetX - Picture.LEFT) / this.cellWidth,
      row: this.view.row + (event.offsetY - Picture.TOP) / this.cellHeight,
    };
  }

  centreOf({block, index}) {
    return {column: block.column[index] + 0.5, row: this.firstRows.get(block) + block.thread[index] + 0.5};
  }

  eventAt(event) {
    const point = this.pointAt(event);
    for (const block of this.blocks) {
      const index = block.find(Math.floor(point.row) - this.firstRows.get(block), Math.floor(point.column));
      if (index !== undefined) return {block, index};
    }
    return undefined;
  }

  // Without a point to hold still, it closes in on the race if there is one.
  zoom(across, down, point) {
    const {column, columns, row, rows} = this.view;
    point ??= this.pair.length > 0 ? this.centreOf(this.pair[0]) : {column: column + columns / 2, row: row + rows / 2};
    const newColumns = Math.max(columns / across, 4);
    const newRows = Math.max(rows / down, 16);
    this.setView(point.column - (point.column - column) * newColumns / columns, newColumns,
                 point.row - (point.row - row) * newRows / rows, newRows);
  }

  setView(column, columns, row, rows) {
    const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
    columns = clamp(columns, Math.min(4, this.columns), this.columns);
    rows = clamp(rows, 16, this.rows);
    this.view = {column: clamp(column, 0, this.columns - columns), columns, row: clamp(row, 0, this.rows - rows), rows};
    this.draw();
    this.canvas.dispatchEvent(new Event("viewchange"));
  }

  draw() {
    const scale = window.devicePixelRatio;
    this.canvas.width = this.canvas.clientWidth * scale;
    this.canvas.height = this.canvas.clientHeight * scale;
    const pen = this.canvas.getContext("2d");
    pen.scale(scale, scale);
    pen.font = "11px sans-serif";
    pen.textBaseline = "middle";
    for (const block of this.blocks) this.drawWarps(pen, block);
    this.drawLines(pen);
    pen.save();
    pen.beginPath();
    pen.rect(Picture.LEFT, Picture.TOP, this.canvas.clientWidth, this.canvas.clientHeight);
    pen.clip();
    for (const block of this.blocks) this.drawEvents(pen, block);
    this.drawFlights(pen);
    pen.restore();
    if (this.pair.length > 0) this.drawRace(pen);
  }

  drawWarps(pen, block) {
    const first = this.firstRows.get(block);
    const label = (text, y) => {
      pen.fillStyle = themeColor("quiet");
      if (y > Picture.TOP) pen.fillText(text, 2, y);
    };
    const every = Math.ceil(14 / (LANES * this.cellHeight));
    for (let warp = 0; warp * LANES < block.threads; warp++) {
      const top = this.y(first + warp * LANES);
      const height = Math.min(LANES, block.threads - warp * LANES) * this.cellHeight;
      pen.fillStyle = warp % 2 === 0 ? themeColor("band") : "white";
      pen.fillRect(0, top, this.canvas.clientWidth, height);
      if (this.cellHeight >= 12) {
        for (let lane = 0; lane * this.cellHeight < height; lane++) label(`w${warp} · ${lane}`, top + (lane + 0.5) * this.cellHeight);
      } else if (warp % every === 0) {
        label(`warp ${warp}`, top + height / 2);
      }
    }
    pen.clearRect(0, 0, this.canvas.clientWidth, Picture.TOP);
    if (first > 0) label(block.name, this.y(first) - 7);
  }

  // Heads each column with a source line, where there is room.
  drawLines(pen) {
    if (this.blocks.length === 0 || this.cellWidth < 22) return;
    pen.fillStyle = themeColor("quiet");
    pen.textAlign = "center";
    for (let column = Math.round(this.view.column); column < this.view.column + this.view.columns; column++) {
      const lines = [...this.blocks[0].linesIn(column)].join(", ");
      if (lines) pen.fillText(this.cellWidth > 70 ? `line ${lines}` : lines, this.x(column + 0.5), 8, this.cellWidth - 4);
    }
    pen.textAlign = "left";
  }

  drawEvents(pen, block) {
    const {cellWidth, cellHeight} = this;
    const width = Math.max(cellWidth > 4 ? cellWidth * 0.84 : cellWidth, 1);
    const height = Math.max(cellHeight > 4 ? cellHeight - 1 : cellHeight + 0.5, 1);
    const barrierColor = themeColor("barrier");
    const first = this.firstRows.get(block);
    const step = Math.max(1, Math.floor(1 / cellHeight));
    const end = Math.min(block.threads, this.view.row + this.view.rows - first);
    pen.textAlign = "center";
    for (let thread = Math.max(0, Math.floor(this.view.row) - first); thread < end; thread += step) {
      const y = this.y(first + thread);
      // Of the events that share a pixel only one is drawn, so the cost follows the canvas and not the trace. Each
      // row picks at another offset, or a loop would show as only one of its steps.
      const events = block.between(thread, Math.floor(this.view.column), this.view.column + this.view.columns);
      const stride = Math.max(1, 1 / cellWidth);
      let free = this.view.column - 1 + stride * (thread * 0.618 % 1) * (stride > 1);
      for (const index of events) {
        if (block.column[index] < free) continue;
        free = block.column[index] + stride;
        const x = this.x(block.column[index] + 0.5);
        const color = this.colors.get(block.site[index]);
        pen.fillStyle = color;
        if (color === barrierColor) {
          pen.fillRect(x - Math.min(width, 4) / 2, y, Math.min(width, 4), cellHeight * step + 0.5);
          continue;
        }
        pen.fillRect(x - width / 2, y, width, height);
        if (cellHeight < 12 || width < 30) continue;
        pen.fillStyle = "white";
        pen.fillText(width > 110 ? block.caption(index) : block.result[index] || block.value[index], x, y + height / 2 + 1, width - 4);
      }
    }
  }

  // Each flight's line on the canvas. An end that is in another block, or that never came, is at the picture's edge.
  *flightLines() {
    for (const block of this.blocks) {
      for (const flight of block.flights) {
        const [issue, wait] = [flight.issue, flight.wait].map((index) => index === null ? null : this.centreOf({block, index}));
        const ends = [issue ?? {column: 0, row: wait.row}, wait ?? {column: this.columns, row: issue.row}];
        yield {flight, isWhole: Boolean(issue && wait), ends: ends.map(({column, row}) => [this.x(column), this.y(row)])};
      }
    }
  }

  flightAt({offsetX: x, offsetY: y}) {
    for (const {flight, ends: [[x0, y0], [x1, y1]]} of this.flightLines()) {
      const along = Math.max(0, Math.min(1, ((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / ((x1 - x0) ** 2 + (y1 - y0) ** 2)));
      if (Math.hypot(x0 + along * (x1 - x0) - x, y0 + along * (y1 - y0) - y) < 5) return flight;
    }
    return undefined;
  }

  drawFlights(pen) {
    pen.strokeStyle = pen.fillStyle = themeColor("flight");
    pen.lineWidth = 2;
    for (const {isWhole, ends: [from, to]} of this.flightLines()) {
      if (to[0] < 0 || from[0] > this.canvas.clientWidth) continue;
      pen.setLineDash(isWhole ? [] : [4, 4]);
      pen.beginPath();
      pen.moveTo(...from);
      pen.lineTo(...to);
      pen.stroke();
      for (const [x, y] of [from, to]) pen.fillRect(x - 3, y - 3, 6, 6);
    }
    pen.setLineDash([]);
  }

  drawRace(pen) {
    const [later, earlier] = this.pair.map((each) => this.centreOf(each)).map(({column, row}) => [this.x(column), this.y(row)]);
    const bend = Math.abs(later[0] - earlier[0]) < 20 ? 40 : 0;
    for (const [color, width] of [["white", 6], [themeColor("race"), 2.5]]) {
      pen.strokeStyle = pen.fillStyle = color;
      pen.lineWidth = width;
      pen.beginPath();
      pen.moveTo(...earlier);
      pen.quadraticCurveTo((later[0] + earlier[0]) / 2 + bend, (later[1] + earlier[1]) / 2 + 20, ...later);
      pen.stroke();
      for (const end of [later, earlier]) {
        pen.beginPath();
        pen.arc(...end, 4 + width / 2, 0, 2 * Math.PI);
        pen.fill();
      }
    }
  }
}
