// The map of the memory that the run touched.

function drawObject(canvas, object, touched, faulty) {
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
  // An access that is out of bounds is shown at the end that it passed.
  pen.fillStyle = race;
  const width = Math.ceil(canvas.width / 200);
  for (const cell of faulty) pen.fillRect(Math.max(0, Math.min(cell, canvas.width - width)), 0, width, 12);
}

function showMemory(blocks, marks) {
  const MOST_OBJECTS = 200;
  const objects = new Map(data.objects.map((object) => [object.id, {object, touched: new Set(), faulty: new Set()}]));
  const note = (id, offset, set) => objects.get(id)?.[set].add(Math.floor(offset / objects.get(id).object.cellBytes));
  for (const block of blocks.filter((each) => each.launch.isLaunch)) block.object.forEach((id, index) => note(id, block.offset[index], "touched"));
  for (const mark of marks) if (mark.exact) note(mark.object, mark.offset, "faulty");

  const sum = (counts) => counts.reduce((total, count) => total + count, 0);
  const ranked = [...objects.values()].sort((a, b) => b.faulty.size - a.faulty.size || (b.touched.size > 0) - (a.touched.size > 0));
  byId("memory").replaceChildren(...ranked.slice(0, MOST_OBJECTS).flatMap(({object, touched, faulty}) => {
    const ariaLabel = `${object.name}: ${sum(object.reads)} reads and ${sum(object.writes)} writes of its ${object.reads.length} parts`;
    const canvas = element("canvas", {width: object.reads.length, height: 12, role: "img", ariaLabel});
    drawObject(canvas, object, touched, faulty);
    explainOnHover(canvas, (event) => {
      const cell = Math.min(Math.floor(event.offsetX / canvas.clientWidth * canvas.width), canvas.width - 1);
      return `bytes ${cell * object.cellBytes} to ${(cell + 1) * object.cellBytes - 1} of ${object.name}\n` +
          `reads: ${object.reads[cell]}, writes: ${object.writes[cell]}`;
    });
    return [element("p", {}, element("b", {}, object.name), ` ${object.about}`), canvas];
  }), ranked.length > MOST_OBJECTS ? `and ${ranked.length - MOST_OBJECTS} more` : "");
}
