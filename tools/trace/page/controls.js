// Moves a Picture by pointer, wheel and keys. `pick` is given the event that the user has chosen.
function attachControls(picture, pick) {
  const {canvas} = picture;
  const DRAG_THRESHOLD = 4; // pixels
  let drag = null;

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    drag = {x: event.clientX, y: event.clientY, view: picture.view, hasMoved: false};
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!drag || event.buttons !== 1) return;
    const [across, down] = [event.clientX - drag.x, event.clientY - drag.y];
    drag.hasMoved ||= Math.hypot(across, down) > DRAG_THRESHOLD;
    const {column, columns, row, rows} = drag.view;
    if (drag.hasMoved) picture.setView(column - across / picture.cellWidth, columns, row - down / picture.cellHeight, rows);
  });
  canvas.addEventListener("click", (event) => {
    const hit = drag?.hasMoved ? undefined : picture.eventAt(event);
    drag = null;
    if (!hit) return;
    picture.moveCursor(picture.cellOf(hit));
    pick(hit);
  });

  canvas.addEventListener("wheel", (event) => {
    // Where the page scrolls, the wheel is the page's.
    const pageScrolls = document.documentElement.scrollHeight > innerHeight + 1;
    if (pageScrolls && !event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const factor = (event.deltaY || event.deltaX) < 0 ? 1.3 : 1 / 1.3;
    picture.zoom(factor, event.shiftKey ? 1 : factor, event);
  }, {passive: false});

  const goToEvent = (choose) => {
    const {block, thread, column} = picture.cursor;
    const index = choose(block.between(thread, 0, column), block.between(thread, column + 1, Infinity));
    if (index !== undefined) picture.moveCursor(picture.cellOf({block, index}));
  };
  const goDown = (rows) => {
    const {row, column} = picture.centreOf(picture.cursor);
    const wanted = Math.max(0, Math.min(Math.floor(row) + rows, picture.rows - 1));
    const block = picture.blocks.findLast((each) => picture.places.get(each).firstRow <= wanted);
    const {firstRow, firstColumn} = picture.places.get(block);
    picture.moveCursor({block, thread: wanted - firstRow, column: Math.floor(column) - firstColumn});
  };
  const goToNextMark = () => {
    const isHere = (mark) => Object.entries(picture.cellOf(mark)).every(([key, value]) => picture.cursor[key] === value);
    const next = picture.marks[(picture.marks.findIndex(isHere) + 1) % picture.marks.length];
    if (next) picture.moveCursor(picture.cellOf(next));
  };
  const pickCursor = () => {
    const {block, thread, column} = picture.cursor;
    const index = block.find(thread, column);
    if (index !== undefined) pick({block, index});
  };
  const actions = new Map([
    ["ArrowLeft", () => goToEvent((before) => before.at(-1))],
    ["ArrowRight", () => goToEvent((_, after) => after[0])],
    ["Home", () => goToEvent((before) => before[0])],
    ["End", () => goToEvent((_, after) => after.at(-1))],
    ["ArrowUp", () => goDown(-1)],
    ["ArrowDown", () => goDown(1)],
    ["PageUp", () => goDown(-LANES)],
    ["PageDown", () => goDown(LANES)],
    ["+", () => picture.zoom(2, 2)],
    ["=", () => picture.zoom(2, 2)],
    ["-", () => picture.zoom(0.5, 0.5)],
    ["0", () => picture.fit()],
    ["m", goToNextMark],
    ["Enter", pickCursor],
  ]);
  canvas.addEventListener("keydown", (event) => {
    if (!picture.cursor || !actions.has(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions.get(event.key)();
  });
  for (const change of ["focus", "blur"]) canvas.addEventListener(change, () => picture.redraw());
}

function explainOnHover(target, explain) {
  const tip = byId("tip");
  target.addEventListener("pointermove", (event) => {
    tip.textContent = event.buttons === 0 ? explain(event) ?? "" : "";
    tip.hidden = tip.textContent === "";
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth))}px`;
    tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight)}px`;
  });
  target.addEventListener("pointerleave", () => (tip.hidden = true));
}
