// Uses the page as a person would, and leaves what it saw in an element for page_test.py.
function useThePage() {
  const texts = (selector) => [...document.querySelectorAll(selector)].map((each) => each.textContent);
  const lines = (selector) => [...document.querySelectorAll(selector)].map((each) => Number(each.dataset.line));
  const canvas = byId("picture");
  const pixels = new Set(new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer));
  const isDrawn = (name) => pixels.has(parseInt("ff" + themeColor(name).match(/\w\w/g).reverse().join(""), 16));
  const seen = {
    findings: byId("findings").textContent,
    status: byId("status").textContent,
    source: byId("source").textContent,
    guilty: lines("#source .guilty"),
    objects: texts("#memory b"),
    colors: ["read", "write", "atomic", "warp", "barrier", "race", "step", "flight"].filter(isDrawn),
    steps: texts("#steps"),
  };

  const box = canvas.getBoundingClientRect();
  const firstCell = {clientX: box.left + picture.x(0.5), clientY: box.top + picture.y(0.5)};
  canvas.dispatchEvent(new PointerEvent("pointermove", firstCell));
  canvas.dispatchEvent(new MouseEvent("click", firstCell));
  Object.assign(seen, {tip: byId("tip").textContent, picked: lines("#source .picked")[0], "drawn when fitted": 0});

  const pen = canvas.getContext("2d");
  pen.fillRect = () => seen["drawn when fitted"]++;
  byId("fit").click();
  delete pen.fillRect;
  seen.steps.push(...texts("#steps"));
  byId("zoom-in").click();
  seen.steps.push(...texts("#steps"));
  document.body.append(element("pre", {id: "seen"}, JSON.stringify(seen)));
}

new MutationObserver((_, observer) => {
  observer.disconnect();
  useThePage();
}).observe(byId("status"), {childList: true});
