// Plays the batches of `LivePlayer`, which describes the state. It follows `marks.js`.

const CIRCLE_CENTER = 500; // in the units of the SVG's view box
const CIRCLE_RADIUS = 485;
// A smaller matrix is enlarged, with sharp cells. A larger is smoothed to show the true density.
const MIN_SMOOTHED_NODES = 250;

// Calls `callback(i, j, kind)` for each link i < j. `kind` is 1 if its cost is negative, or else 0.
function forEachLink(nodeCount, linkBits, negativeCostBits, callback) {
  for (let i = 0, pair = 0; i < nodeCount; i++) {
    for (let j = i + 1; j < nodeCount; j++, pair++) {
      if ((linkBits[pair >> 3] >> (pair & 7)) & 1) callback(i, j, (negativeCostBits[pair >> 3] >> (pair & 7)) & 1);
    }
  }
}

function setAttribute(element, name, value) {
  if (element.getAttribute(name) !== value) element.setAttribute(name, value);
}

function drawGraph(paths, nodeCount, linkBits, negativeCostBits) {
  const positions = Array.from({ length: nodeCount }, (_, node) => {
    const angle = (2 * Math.PI * node) / nodeCount;
    const x = CIRCLE_CENTER + CIRCLE_RADIUS * Math.sin(angle);
    const y = CIRCLE_CENTER - CIRCLE_RADIUS * Math.cos(angle);
    return `${x.toFixed(0)} ${y.toFixed(0)}`;
  });
  const pathData = ["", "", positions.map((position) => `M${position}h0`).join("")];
  forEachLink(nodeCount, linkBits, negativeCostBits, (i, j, kind) => {
    pathData[kind] += `M${positions[i]} ${positions[j]}`;
  });
  paths.forEach((path, index) => setAttribute(path, "d", pathData[index]));
  setAttribute(paths[0], "stroke-width", Math.min(4, 100 / nodeCount).toFixed(1));
}

// Returns the color "#rrggbb" as one opaque pixel of an `ImageData`.
function toPixel(color) {
  const channels = color.match(/\w\w/g).map((digits) => parseInt(digits, 16));
  return new Uint32Array(Uint8Array.of(...channels, 255).buffer)[0];
}

function drawMatrix(canvas, colors, nodeCount, linkBits, negativeCostBits) {
  const image = new ImageData(nodeCount, nodeCount);
  const pixels = new Uint32Array(image.data.buffer);
  forEachLink(nodeCount, linkBits, negativeCostBits, (i, j, kind) => {
    pixels[i * nodeCount + j] = pixels[j * nodeCount + i] = colors[kind];
  });
  for (const name of ["width", "height"]) setAttribute(canvas, name, String(nodeCount));
  canvas.style.imageRendering = nodeCount >= MIN_SMOOTHED_NODES ? "auto" : "pixelated";
  canvas.getContext("2d").putImageData(image, 0, 0);
}

// Returns the rows from `start` to `end` of a two-column table that was sent column by column.
function sliceColumns(view, [start, end]) {
  const values = toFloats(view);
  const rowCount = values.length / 2;
  return [values.slice(start, end), values.slice(rowCount + start, rowCount + end)];
}

// Returns the height of the ball at `p`, interpolated in a table of densities and heights.
function interpolateGround(view, p) {
  const [densities, heights] = sliceColumns(view, [0, view.byteLength / 8]);
  const index = Math.max(densities.findIndex((density) => density >= p), 1);
  const fraction = (p - densities[index - 1]) / (densities[index] - densities[index - 1]);
  return heights[index - 1] + fraction * (heights[index] - heights[index - 1]);
}

export default {
  async render({ model, el }) {
    el.innerHTML = model.get("_markup");
    const [svg, canvas, table] = ["svg", "canvas", "table"].map((name) => el.querySelector(`.te-live-row ${name}`));
    const paths = [...svg.children];
    const colors = paths.slice(0, 2).map((path) => toPixel(path.getAttribute("stroke")));
    const negativeCostEntry = el.querySelector(".te-legend > :last-child");
    const showNote = (name, isShown) => el.querySelector(`[data-note=${name}]`).toggleAttribute("hidden", !isShown);
    const [pointMark, trailMark, traceMark] = await Promise.all(model.get("_marks").map((mark) => getMark(model, mark)));

    const drawDetails = (batch, frame, index) => {
      const negativeCostBits = toBytes(model.get("negative_cost_bits"));
      const linkBits = toBytes(batch.link_bits).subarray(index * negativeCostBits.length);
      svg.toggleAttribute("hidden", batch.is_matrix);
      canvas.toggleAttribute("hidden", !batch.is_matrix);
      if (batch.is_matrix) drawMatrix(canvas, colors, batch.node_count, linkBits, negativeCostBits);
      else drawGraph(paths, batch.node_count, linkBits, negativeCostBits);

      const [sweeps, densities] = sliceColumns(batch.history, frame.history_range);
      setMarkData(traceMark, sweeps.map((sweep) => sweep - sweeps.at(-1)), densities);

      frame.readout.forEach((text, row) => (table.rows[row].cells[1].textContent = text));
      setAttribute(table, "data-alpha", String(batch.alpha));
      setAttribute(table, "data-q", frame.readout[1]);
      negativeCostEntry.toggleAttribute("hidden", !negativeCostBits.some(Boolean));
      showNote("size", batch.is_too_large_for_graph);
    };

    let ballDensity; // of the displayed frame, if there is one
    const drawBall = async () => {
      const [reference] = model.get("_ball_marks");
      if (!reference) return;
      const mark = await getMark(model, reference);
      const ground = model.get("ground");
      if (ballDensity === undefined || !ground?.byteLength) setMarkData(mark, [], []);
      else setMarkData(mark, [ballDensity], [interpolateGround(ground, ballDensity)]);
    };

    const drawFrame = (batch, index) => {
      const frame = batch.frames[index];
      ballDensity = frame.p;
      drawBall();
      setMarkData(pointMark, [batch.alpha], [frame.density]);
      setMarkData(trailMark, ...sliceColumns(model.get("trail"), frame.trail_range));
      if (batch.link_bits) drawDetails(batch, frame, index);
    };

    // The clock selects the frame, so a slow device skips frames and has no backlog.
    let timer;
    let startTime;
    const playBatch = () => {
      const batch = model.get("batch");
      showNote("idle", model.get("is_idle"));
      if (!batch.frames) {
        ballDensity = undefined;
        drawBall();
        return [pointMark, trailMark].forEach((mark) => setMarkData(mark, [], []));
      }
      const elapsed = performance.now() - startTime;
      const index = Math.min(Math.floor(elapsed / batch.interval_ms), batch.frames.length - 1);
      drawFrame(batch, index);
      if (index + 1 < batch.frames.length) timer = setTimeout(playBatch, (index + 1) * batch.interval_ms - elapsed + 1);
    };
    const startBatch = () => {
      clearTimeout(timer);
      startTime = performance.now();
      timer = setTimeout(playBatch); // once for all the attributes of one message
    };
    const events = ["batch", "trail", "negative_cost_bits", "is_idle"].map((name) => `change:${name}`);
    for (const event of events) model.on(event, startBatch);
    model.on("change:ground", drawBall);
    startBatch();
    return () => {
      clearTimeout(timer);
      for (const event of events) model.off(event, startBatch);
      model.off("change:ground", drawBall);
    };
  },
};
