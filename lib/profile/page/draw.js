// Painting the axis and the lanes.

const LANE_HEIGHT = {gpu: 32, cpu: 32, transfer: 24};
const BAR_INSET = 3;
const PATH_HEIGHT = 3;
const FADED = 0.15;
const NARROWEST_BAR = 2;
const NARROWEST_LABEL = 30;

// What is shown, and what is picked out.
const view = {start: 0, end: 1, onlyCritical: false, chosenKind: null, hovered: null};

function theme(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(name);
}

// Clears a canvas, and gives its context and the mapping from times to its CSS pixels.
function surfaceOf(canvas) {
  const {clientWidth: width, clientHeight: height} = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "12px system-ui, sans-serif";
  context.textBaseline = "middle";
  const scale = width / (view.end - view.start);
  return {context, width, height, x: time => (time - view.start) * scale, critical: theme("--critical")};
}

function ticksOf(surface) {
  const least = (view.end - view.start) * 110 / Math.max(surface.width, 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = Math.max(1, power * [1, 2, 5, 10].find(factor => power * factor >= least));
  const times = [];
  for (let i = Math.ceil(view.start / step); i * step <= view.end; i++)
    times.push(i * step);
  return {step, times};
}

function drawAxis(canvas) {
  const surface = surfaceOf(canvas);
  const {step, times} = ticksOf(surface);
  surface.context.fillStyle = theme("--faint");
  for (const time of times) {
    const x = Math.round(surface.x(time));
    const text = time ? formatTime(time, step) : "0";
    surface.context.fillRect(x, 7, 1, surface.height);
    if (x + 5 + surface.context.measureText(text).width < surface.width)
      surface.context.fillText(text, x + 5, 14);
  }
}

function isPickedOut(bar) {
  const kind = view.chosenKind;
  return (!view.onlyCritical || bar.critical) &&
         (!kind || bar.kind === kind || (bar.kind === GROUP && bar.steps.some(step => step.label.kind === kind)));
}

function boxOf(surface, bar) {
  const left = Math.max(surface.x(bar.start), -2);
  return {left, width: Math.min(surface.x(bar.end), surface.width + 2) - left, top: bar.lane.top + BAR_INSET,
          height: bar.lane.height - 2 * BAR_INSET - (bar.kind === TRANSFER ? 0 : PATH_HEIGHT)};
}

function drawLabel(context, text, {left, top, width, height}) {
  context.save();
  context.beginPath();
  context.rect(left, top, width - 4, height);
  context.clip();
  context.fillStyle = "#10151d";
  context.fillText(text, Math.max(left, 0) + 5, top + height / 2 + 1);
  context.restore();
}

function labelOf(bar) {
  if (bar.kind !== GROUP)
    return (bar.failed ? "✕ " : "") + titleOf(bar);
  return bar.text ??= `${bar.failed ? "✕ " : ""}${titleOf(bar)}: ` +
                      [...new Set(bar.steps.map(step => step.label.kind.title))].slice(0, 20).join(", ");
}

function drawBar(surface, bar) {
  const {context} = surface;
  const box = boxOf(surface, bar);
  const width = box.width > 4 ? box.width - 1 : box.width;
  context.globalAlpha = isPickedOut(bar) ? 1 : FADED;
  context.fillStyle = bar.kind.colour;
  context.fillRect(box.left, box.top, width, box.height);
  if (bar.critical) {
    context.fillStyle = surface.critical;
    context.fillRect(box.left, box.top + box.height + 1, width, PATH_HEIGHT);
  }
  if (box.width >= NARROWEST_LABEL)
    drawLabel(context, labelOf(bar), box);
}

// Bars too narrow to draw are gathered by pixel column. A column has the colour of its longest bar, and is
// the paler the longer the lane was idle in it. So the cost of painting does not grow with the tasks.
function drawColumn(surface, column) {
  if (!column.longest)
    return;
  const {context} = surface;
  const {top, height} = boxOf(surface, column.longest);
  const alpha = share => Math.min(1, 0.4 + 0.6 * share);
  context.globalAlpha = column.pickedOut ? alpha(column.busy) : FADED;
  context.fillStyle = column.longest.kind.colour;
  context.fillRect(column.x, top, Math.max(1, column.busy), height);
  if (column.critical) {
    context.globalAlpha = alpha(column.critical);
    context.fillStyle = surface.critical;
    context.fillRect(column.x, top + height + 1, Math.max(1, column.critical), PATH_HEIGHT);
  }
}

function drawLane(surface, lane) {
  let column = {};
  for (let i = firstReaching(lane.bars, view.start); lane.bars[i]?.start <= view.end; i++) {
    const bar = lane.bars[i];
    const left = surface.x(bar.start);
    const width = surface.x(bar.end) - left;
    if (width >= NARROWEST_BAR) {
      drawBar(surface, bar);
      continue;
    }
    if (column.x !== Math.floor(left)) {
      drawColumn(surface, column);
      column = {x: Math.floor(left), busy: 0, critical: 0, longest: null, weight: -1, pickedOut: false};
    }
    const pickedOut = isPickedOut(bar);
    const weight = pickedOut ? NARROWEST_BAR + width : width;
    if (weight > column.weight)
      Object.assign(column, {longest: bar, weight, pickedOut});
    column.busy += width;
    column.critical += bar.critical ? width : 0;
  }
  drawColumn(surface, column);
  surface.context.globalAlpha = 1;
}

function traceLink(surface, from, to) {
  const y = bar => bar.lane.top + bar.lane.height - BAR_INSET - 0.5;
  const [x0, x1] = [surface.x(from.end), surface.x(to.start)];
  // Cut to the canvas, since coordinates far outside it lose their precision.
  for (const [x, method] of [[Math.max(x0, -1), "moveTo"], [Math.min(x1, surface.width + 1), "lineTo"]]) {
    const along = x1 > x0 ? (x - x0) / (x1 - x0) : Number(method === "lineTo");
    surface.context[method](x, y(from) + along * (y(to) - y(from)));
  }
}

// Joins the tasks of the critical path, once few enough are in view for the lines to be told apart.
function drawPath(surface, path) {
  const first = Math.max(firstReaching(path, view.start), 1);
  const last = Math.min(firstReaching(path, view.end), path.length - 1);
  if (last - first > surface.width / 12)
    return;
  surface.context.beginPath();
  for (let i = first; i <= last; i++)
    traceLink(surface, path[i - 1], path[i]);
  surface.context.strokeStyle = surface.critical;
  surface.context.stroke();
}

// Each run draws the part of a message's line that crosses its canvas, once few enough are in view.
function drawMessages(surface, canvas) {
  const {context} = surface;
  const first = firstReaching(messages.bars, view.start);
  const most = Math.floor(surface.width / 8) * runs.length;
  if (messages.bars[first + most]?.start <= view.end)
    return;
  const ownTop = canvas.getBoundingClientRect().top;
  const y = bar => bar.run.canvas.getBoundingClientRect().top - ownTop + bar.lane.top + bar.lane.height / 2;
  context.strokeStyle = context.fillStyle = theme("--faint");
  context.beginPath();
  for (let i = first; messages.bars[i]?.start <= view.end; i++) {
    const {send, receive, start, end} = messages.bars[i];
    context.moveTo(surface.x(start), y(send));
    context.lineTo(surface.x(end), y(receive));
    context.fillRect(surface.x(end) - 2, y(receive) - 2, 4, 4);
  }
  context.stroke();
}

function drawHovered(surface, bar) {
  const {context} = surface;
  const inputs = (bar.after ?? []).slice(0, 200);
  context.strokeStyle = theme("--ink");
  context.beginPath();
  inputs.forEach(input => traceLink(surface, input, bar));
  context.stroke();
  for (const outlined of [...inputs, bar]) {
    const box = boxOf(surface, outlined);
    context.lineWidth = outlined === bar ? 2 : 1;
    if (box.width >= 0)
      context.strokeRect(box.left, box.top, box.width, box.height);
  }
}

function drawRun(run) {
  const surface = surfaceOf(run.canvas);
  const {context} = surface;
  context.fillStyle = theme("--panel");
  const length = Math.min(surface.x(run.end), surface.width);
  for (const lane of run.lanes)
    context.fillRect(0, lane.top + 1, length, lane.height - 2);
  context.fillStyle = theme("--rule");
  for (const time of ticksOf(surface).times)
    context.fillRect(Math.round(surface.x(time)), 0, 1, surface.height);
  run.lanes.forEach(lane => drawLane(surface, lane));
  drawPath(surface, run.path);
  drawMessages(surface, run.canvas);
  if (run.lanes.includes(view.hovered?.lane))
    drawHovered(surface, view.hovered);
}
