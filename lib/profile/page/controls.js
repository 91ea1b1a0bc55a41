// Putting the page together, and following the pointer and the keys.

const NARROWEST_VIEW = 200;
const HOVER_SLACK = 3;

const byId = id => document.getElementById(id);
const fullTime = Math.max(NARROWEST_VIEW, ...runs.map(run => run.end * 1.005));
const staleRuns = new Set();
let frame = 0;

// Runs that are scrolled out of sight stay stale until they come back.
function paint() {
  frame = 0;
  drawAxis(byId("axis"));
  for (const run of staleRuns) {
    const {top, bottom} = run.canvas.getBoundingClientRect();
    if (bottom > 0 && top < innerHeight) {
      drawRun(run);
      staleRuns.delete(run);
    }
  }
}

function repaint(changed = runs) {
  changed.forEach(run => staleRuns.add(run));
  frame ||= requestAnimationFrame(paint);
}

function show(start, length) {
  length = Math.min(Math.max(length, NARROWEST_VIEW), fullTime);
  view.start = Math.min(Math.max(start, 0), fullTime - length);
  view.end = view.start + length;
  byId("range").textContent = `${formatTime(view.start, length / 100)} to ${formatTime(view.end, length / 100)}`;
  hover(null);
  repaint();
}

// The time at `anchor`, a share of the width, stays where it is.
function zoom(factor, anchor = 0.5) {
  const length = view.end - view.start;
  const wanted = Math.max(length / factor, NARROWEST_VIEW);
  show(view.start + anchor * (length - wanted), wanted);
}

function pan(share) {
  show(view.start + share * (view.end - view.start), view.end - view.start);
}

function shareAt(canvas, event) {
  return (event.clientX - canvas.getBoundingClientRect().left) / canvas.clientWidth;
}

function barUnder(run, event) {
  const y = event.clientY - run.canvas.getBoundingClientRect().top;
  const lane = run.lanes.find(({top, height}) => y >= top && y < top + height);
  const length = view.end - view.start;
  return lane ? barAt(lane, view.start + shareAt(run.canvas, event) * length,
                      HOVER_SLACK * length / run.canvas.clientWidth) : null;
}

function hover(bar, event) {
  const details = byId("details");
  if (bar !== view.hovered) {
    repaint(runs.filter(run => run.lanes.includes(bar?.lane) || run.lanes.includes(view.hovered?.lane)));
    view.hovered = bar;
    details.hidden = !bar;
    details.replaceChildren(...(bar ? detailsOf(bar) : []));
  }
  if (!bar)
    return;
  details.style.left = details.style.top = "0";
  const place = (at, size, room) => Math.max(0, at + 18 + size < room ? at + 18 : at - 18 - size);
  details.style.left = `${place(event.clientX, details.offsetWidth, innerWidth)}px`;
  details.style.top = `${place(event.clientY, details.offsetHeight, innerHeight)}px`;
}

function followWheel(canvas) {
  canvas.addEventListener("wheel", event => {
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
      pan((event.deltaX || event.deltaY) * pixels / canvas.clientWidth);
    else
      zoom(Math.exp(-event.deltaY * pixels / 300), shareAt(canvas, event));
  }, {passive: false});
}

function followPointer(run) {
  const {canvas} = run;
  let draggedTo = 0;
  canvas.addEventListener("pointerdown", event => {
    canvas.setPointerCapture(event.pointerId);
    draggedTo = event.clientX;
    hover(barUnder(run, event), event);
  });
  canvas.addEventListener("pointermove", event => {
    if (!canvas.hasPointerCapture(event.pointerId))
      return hover(barUnder(run, event), event);
    pan((draggedTo - event.clientX) / canvas.clientWidth);
    draggedTo = event.clientX;
  });
  canvas.addEventListener("mouseleave", () => hover(null));
  canvas.addEventListener("dblclick", event => {
    const bar = barUnder(run, event);
    if (bar)
      show(bar.start - (bar.end - bar.start) / 4, (bar.end - bar.start) * 1.5);
  });
  followWheel(canvas);
}

function followControls() {
  const actions = {"+": () => zoom(2), "=": () => zoom(2), "-": () => zoom(0.5), "0": () => show(0, fullTime),
                   ArrowLeft: () => pan(-0.2), ArrowRight: () => pan(0.2)};
  addEventListener("keydown", event => {
    if (!event.ctrlKey && !event.metaKey && !event.altKey)
      actions[event.key]?.();
  });
  for (const [id, key] of [["zoom-in", "+"], ["zoom-out", "-"], ["fit", "0"]])
    byId(id).addEventListener("click", actions[key]);
  byId("critical").addEventListener("change", event => {
    view.onlyCritical = event.target.checked;
    repaint();
  });
  byId("runs").addEventListener("scroll", () => repaint([]));
  new ResizeObserver(() => repaint()).observe(byId("runs"));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => repaint());
  followWheel(byId("axis"));
}

byId("runs").replaceChildren(...(runs.length ? runs.map(sectionOf) : [element("p", "empty", "There are no runs.")]));
byId("legend").append(...legendEntries(kind => {
  view.chosenKind = kind;
  repaint();
}));
runs.forEach(followPointer);
followControls();
show(0, fullTime);
