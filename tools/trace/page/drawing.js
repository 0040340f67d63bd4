// One painting of a Picture.
class Drawing {
  static COLORS = ["read", "write", "atomic", "warp", "barrier", "race", "step", "flight", "text", "quiet", "band", "paper", "on-cell"];

  constructor(picture) {
    const {canvas} = picture;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    Object.assign(this, {picture, pen: canvas.getContext("2d"), width: canvas.clientWidth, height: canvas.clientHeight});
    this.colors = Object.fromEntries(Drawing.COLORS.map((name) => [name, themeColor(name)]));
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.textBaseline = "middle";
  }

  draw() {
    const {picture} = this;
    for (const block of picture.blocksInView) {
      const top = picture.topOf(block);
      this.clipped(0, top, () => this.drawWarps(block));
      this.clipped(Picture.LEFT, top, () => this.drawEvents(block));
      this.drawHeading(block, top - Picture.HEADING);
    }
    this.clipped(Picture.LEFT, Picture.HEADING, () => {
      this.drawFlights();
      for (const {block, others} of picture.marks) this.outline(others.map((index) => picture.cellOf({block, index})), "race");
      if (picture.cursor && document.activeElement === picture.canvas) this.outline([picture.cursor], "text");
    });
    this.drawMarks();
  }

  clipped(left, top, work) {
    this.pen.save();
    this.pen.beginPath();
    this.pen.rect(left, top, this.width, this.height);
    this.pen.clip();
    work();
    this.pen.restore();
  }

  write(text, x, y, {color = "quiet", align = "left", font = "11px sans-serif", room} = {}) {
    Object.assign(this.pen, {fillStyle: this.colors[color], textAlign: align, font});
    // Squeezing makes text unreadable well before it fits.
    const excess = room ? this.pen.measureText(text).width / room : 0;
    this.pen.fillText(excess > 1.25 ? `${text.slice(0, Math.max(1, Math.floor(text.length * 1.1 / excess) - 1))}…` : text, x, y, room);
  }

  drawWarps(block) {
    const {picture, pen} = this;
    const {cellHeight} = picture;
    const every = Math.ceil(14 / (LANES * cellHeight));
    for (let warp = 0; warp * LANES < block.threads; warp++) {
      const [top, lanes] = [picture.y(block, warp * LANES), Math.min(LANES, block.threads - warp * LANES)];
      pen.fillStyle = this.colors[warp % 2 === 0 ? "band" : "paper"];
      pen.fillRect(0, top, this.width, lanes * cellHeight);
      if (!block.launch.isLaunch) continue;
      if (cellHeight >= Picture.LEGIBLE_HEIGHT) {
        for (let lane = 0; lane < lanes; lane++) this.write(`w${warp} · ${lane}`, 2, top + (lane + 0.5) * cellHeight);
      } else if (warp % every === 0) {
        this.write(`warp ${warp}`, 2, top + lanes * cellHeight / 2);
      }
    }
  }

  // The title, and each column's source lines where there is room.
  drawHeading(block, top) {
    const {picture, pen} = this;
    pen.fillStyle = this.colors.paper;
    pen.fillRect(0, top, this.width, Picture.HEADING);
    this.write(block.title, 2, top + 9, {color: "text", font: "bold 11px sans-serif", room: this.width - 4});
    if (picture.cellWidth < 22) return;
    this.write("line", 2, top + 24);
    const first = picture.view.column - picture.places.get(block).firstColumn;
    for (let column = Math.round(first); column < first + picture.view.columns; column++) {
      const lines = [...block.linesIn(column)].join(", ");
      this.write(lines, picture.x(block, column + 0.5), top + 24, {align: "center", room: picture.cellWidth - 4});
    }
  }

  drawEvents(block) {
    const {picture, pen} = this;
    const {cellWidth, cellHeight, view} = picture;
    const width = Math.max(cellWidth > 4 ? cellWidth * 0.88 : cellWidth, 1);
    const height = Math.max(cellHeight > 4 ? cellHeight - 1 : cellHeight + 0.5, 1);
    const font = `${Math.min(11, Math.floor(cellHeight))}px sans-serif`;
    const {firstRow, firstColumn} = picture.places.get(block);
    const [left, top, first] = [picture.x(block, 0.5), picture.y(block, 0), view.column - firstColumn];
    const step = Math.max(1, Math.floor(1 / cellHeight));
    const end = Math.min(block.threads, view.row + view.rows - firstRow);
    for (let thread = Math.max(0, Math.floor(view.row) - firstRow); thread < end; thread += step) {
      const y = top + thread * cellHeight;
      // Of the events that share a pixel only one is drawn, so the cost follows the canvas and not the trace. Each
      // row picks at another offset, or a loop would show as only one of its steps.
      const stride = Math.max(1, 1 / cellWidth);
      let free = first - 1 + stride * (thread * 0.618 % 1) * (stride > 1);
      for (const index of block.between(thread, Math.floor(first), first + view.columns)) {
        if (block.column[index] < free) continue;
        free = block.column[index] + stride;
        const x = left + block.column[index] * cellWidth;
        const {category, kind} = block.siteOf(index);
        pen.fillStyle = this.colors[category];
        if (category === "barrier") {
          pen.fillRect(x - Math.min(width, 4) / 2, y, Math.min(width, 4), cellHeight * step + 0.5);
          continue;
        }
        pen.fillRect(x - width / 2, y, width, height);
        if (cellHeight < Picture.LEGIBLE_HEIGHT || width < 24) continue;
        const isStep = category === "step" || category === "flight";
        const brief = isStep ? kind.replace(/^(mbarrier|cluster|bulk|wgmma|proxy) /, "") : block.result[index] || block.value[index];
        const text = width > 110 ? (isStep ? kind : block.caption(index)) : brief;
        this.write(text, x, y + height / 2 + 0.5, {color: "on-cell", align: "center", font, room: width - 4});
      }
    }
  }

  drawFlights() {
    const {pen} = this;
    pen.strokeStyle = pen.fillStyle = this.colors.flight;
    pen.lineWidth = 2;
    for (const {isWhole, ends: [from, to]} of this.picture.flightLines()) {
      if (to[0] < 0 || from[0] > this.width) continue;
      pen.setLineDash(isWhole ? [] : [4, 4]);
      pen.beginPath();
      pen.moveTo(...from);
      pen.lineTo(...to);
      pen.stroke();
      for (const [x, y] of [from, to]) pen.fillRect(x - 3, y - 3, 6, 6);
    }
    pen.setLineDash([]);
  }

  outline(cells, color) {
    const {picture, pen} = this;
    const [width, height] = [Math.max(picture.cellWidth, 6), Math.max(picture.cellHeight, 2)];
    Object.assign(pen, {strokeStyle: this.colors[color], lineWidth: 2});
    // Neighbours in a column share one frame.
    for (let first = 0, next = 1; first < cells.length; first = next++) {
      while (cells[next]?.column === cells[first].column && cells[next].thread === cells[next - 1].thread + 1) next++;
      const [x, y] = picture.pixelOf(cells[first]);
      pen.strokeRect(x - width / 2, y - height / 2, width, height + (next - first - 1) * picture.cellHeight);
    }
  }

  // A numbered dot for each, hollow if it is out of view or only near its fault. A race's two are joined.
  drawMarks() {
    const {picture, pen, colors} = this;
    const dots = picture.marks.map((mark) => picture.dotOf(mark));
    if (picture.isPair) {
      const [later, earlier] = dots.map((dot) => dot.at);
      const bend = Math.abs(later[0] - earlier[0]) < 20 ? 40 : 0;
      for (const [color, width] of [[colors.paper, 6], [colors.race, 2.5]]) {
        Object.assign(pen, {strokeStyle: color, lineWidth: width});
        pen.beginPath();
        pen.moveTo(...earlier);
        pen.quadraticCurveTo((later[0] + earlier[0]) / 2 + bend, (later[1] + earlier[1]) / 2 + 20, ...later);
        pen.stroke();
      }
    }
    dots.forEach(({at, isInView}, order) => {
      const isSolid = isInView && picture.marks[order].exact;
      Object.assign(pen, {fillStyle: isSolid ? colors.race : colors.paper, strokeStyle: isSolid ? colors.paper : colors.race, lineWidth: 2});
      pen.beginPath();
      pen.arc(...at, 9, 0, 2 * Math.PI);
      pen.fill();
      pen.stroke();
      this.write(String(order + 1), at[0], at[1] + 0.5, {color: isSolid ? "paper" : "race", align: "center", font: "bold 11px sans-serif"});
    });
  }
}
