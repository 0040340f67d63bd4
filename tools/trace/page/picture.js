// Some blocks, one below another, with a row for each thread and a column for each step. This knows where everything
// is; drawing.js paints it, and controls.js moves it. A *cell* is {block, thread, column}, by the block's own columns.
class Picture {
  static LEFT = 60;
  static HEADING = 32; // each block in view has its title and its line numbers above it
  static FEWEST_ROWS = 12;
  static LEGIBLE_HEIGHT = 10; // of a cell that shows its value
  static LEGIBLE_WIDTH = 46;
  static LONG_VIEW = 60; // columns
  static MARK_REACH = 12; // pixels

  constructor(canvas) {
    this.canvas = canvas;
    this.show([], [], false);
    new ResizeObserver(() => this.redraw()).observe(canvas);
  }

  // A mark is {block, index, others, text}. If `isPair`, the first two are the accesses of a race.
  show(blocks, marks, isPair) {
    Object.assign(this, {blocks, marks, isPair, places: new Map(), rows: 0, columns: 1});
    // Time says nothing across blocks, so each is shifted to put its first mark beside the next one's.
    const anchors = blocks.map((block) => marks.find((mark) => mark.block === block)).map((mark) => mark?.block.column[mark.index] ?? 0);
    const shifts = anchors.map((anchor, order) => 2 * order - anchor);
    blocks.forEach((block, order) => {
      const place = {firstRow: this.rows, firstColumn: shifts[order] - Math.min(...shifts)};
      this.places.set(block, place);
      this.rows += block.threads;
      this.columns = Math.max(this.columns, place.firstColumn + block.columns);
    });
    this.cursor = marks.length > 0 ? this.cellOf(marks[0]) : blocks[0] && this.cellOf({block: blocks[0], index: 0});
    this.showMarks();
  }

  // All the marks with some room around them; without any, the start of the history.
  showMarks() {
    const points = this.marks.flatMap(({block, index, others}) => [index, ...others].map((each) => this.centreOf(this.cellOf({block, index: each}))));
    const extent = (axis, none) => points.length > 0 ? [Math.min(...points.map((each) => each[axis])), Math.max(...points.map((each) => each[axis]))] : none;
    const [[left, right], [top, bottom]] = [extent("column", [0, 0]), extent("row", [0, this.rows])];
    const rows = Math.max(LANES, (bottom - top + 1) * 1.15);
    const isLegible = (this.canvas.clientHeight - Picture.HEADING) / Math.min(rows, this.rows) >= Picture.LEGIBLE_HEIGHT;
    const usual = isLegible ? Math.floor((this.canvas.clientWidth - Picture.LEFT) / Picture.LEGIBLE_WIDTH) : Picture.LONG_VIEW;
    const columns = Math.max(usual, (right - left + 1) * 1.2);
    this.setView((left + right - columns) / 2, columns, (top + bottom - rows) / 2, rows);
  }

  fit() {
    this.setView(0, this.columns, 0, this.rows);
  }

  get blocksInView() {
    return this.blocks.filter((block) => {
      const {firstRow} = this.places.get(block);
      return firstRow < this.view.row + this.view.rows && firstRow + block.threads > this.view.row;
    });
  }

  get cellWidth() {
    return (this.canvas.clientWidth - Picture.LEFT) / this.view.columns;
  }

  get cellHeight() {
    return (this.canvas.clientHeight - Picture.HEADING * this.blocksInView.length) / this.view.rows;
  }

  x(block, column) {
    return Picture.LEFT + (this.places.get(block).firstColumn + column - this.view.column) * this.cellWidth;
  }

  y(block, thread) {
    const {firstRow} = this.places.get(block);
    const headings = this.blocksInView.filter((each) => this.places.get(each).firstRow <= firstRow).length;
    return Picture.HEADING * headings + (firstRow + thread - this.view.row) * this.cellHeight;
  }

  // Where a block's rows begin on the canvas, below its heading.
  topOf(block) {
    return Math.max(this.y(block, 0), Picture.HEADING);
  }

  cellOf({block, index}) {
    return {block, thread: block.thread[index], column: block.column[index]};
  }

  centreOf({block, thread, column}) {
    const {firstRow, firstColumn} = this.places.get(block);
    return {column: firstColumn + column + 0.5, row: firstRow + thread + 0.5};
  }

  pixelOf({block, thread, column}) {
    return [this.x(block, column + 0.5), this.y(block, thread + 0.5)];
  }

  // A mark that is out of view is shown at the edge, so that zooming never loses it.
  dotOf(mark) {
    const [centre, y] = this.pixelOf(this.cellOf(mark));
    const hasText = this.cellWidth > 70 && this.cellHeight >= Picture.LEGIBLE_HEIGHT && mark.block.siteOf(mark.index).category !== "barrier";
    const x = hasText ? centre - this.cellWidth * 0.44 + 6 : centre;
    const inside = [Math.max(Picture.LEFT, Math.min(x, this.canvas.clientWidth - 1)), Math.max(Picture.HEADING, Math.min(y, this.canvas.clientHeight - 1))];
    return {at: inside, isInView: inside[0] === x && inside[1] === y};
  }

  // The event under the pointer as {block, index}. A mark's dot is larger than its cell, and comes first.
  eventAt({offsetX, offsetY}) {
    const distance = (mark) => Math.hypot(this.dotOf(mark).at[0] - offsetX, this.dotOf(mark).at[1] - offsetY);
    const [mark] = this.marks.filter((each) => distance(each) <= Picture.MARK_REACH).sort((a, b) => distance(a) - distance(b));
    if (mark) return mark;
    for (const block of this.blocksInView) {
      if (offsetX < Picture.LEFT || offsetY < this.topOf(block)) continue;
      const index = block.find(Math.floor((offsetY - this.y(block, 0)) / this.cellHeight), Math.floor((offsetX - this.x(block, 0)) / this.cellWidth));
      if (index !== undefined) return {block, index};
    }
    return undefined;
  }

  // Each flight's line. An end that is in another block, or that never came, is at the block's edge.
  *flightLines() {
    for (const block of this.blocksInView) {
      for (const flight of block.flights) {
        const [issue, wait] = [flight.issue, flight.wait].map((index) => index === null ? null : this.cellOf({block, index}));
        if (!issue && !wait) continue;
        const ends = [issue ?? {...wait, column: -0.5}, wait ?? {...issue, column: block.columns}];
        yield {flight, isWhole: Boolean(issue && wait), ends: ends.map((cell) => this.pixelOf(cell))};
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

  // About the pointer if there is one. Otherwise about the cursor, which starts on the finding.
  zoom(across, down, pointer) {
    if (!this.cursor) return;
    const {column, columns, row, rows} = this.view;
    const [newColumns, newRows] = [Math.max(columns / across, 4), Math.max(rows / down, Picture.FEWEST_ROWS)];
    if (!pointer) {
      const centre = this.centreOf(this.cursor);
      this.setView(centre.column - newColumns / 2, newColumns, centre.row - newRows / 2, newRows);
      return;
    }
    const [x, y] = [(pointer.offsetX - Picture.LEFT) / (this.canvas.clientWidth - Picture.LEFT), pointer.offsetY / this.canvas.clientHeight];
    this.setView(column + x * (columns - newColumns), newColumns, row + y * (rows - newRows), newRows);
  }

  // Scrolls no further than it must.
  moveCursor(cell) {
    this.cursor = cell;
    const {column, columns, row, rows} = this.view;
    const centre = this.centreOf(cell);
    const start = (first, count, at) => Math.max(Math.min(first, at - 0.5), at + 0.5 - count);
    this.setView(start(column, columns, centre.column), columns, start(row, rows, centre.row), rows);
  }

  setView(column, columns, row, rows) {
    const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
    columns = clamp(columns, Math.min(4, this.columns), this.columns);
    rows = clamp(rows, Picture.FEWEST_ROWS, this.rows);
    this.view = {column: clamp(column, 0, this.columns - columns), columns, row: clamp(row, 0, this.rows - rows), rows};
    this.redraw();
    this.canvas.dispatchEvent(new Event("viewchange"));
  }

  redraw() {
    new Drawing(this).draw();
  }
}
