// The page's text: headings, the legend and the details of a bar. Names only ever become text nodes.

const MOST_LISTED = 16;
const MOST_IN_LEGEND = 100;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function swatch(kind) {
  const made = element("span", "swatch");
  made.style.background = kind.colour;
  return made;
}

function percent(part, whole) {
  return `${whole ? Math.round(100 * part / whole) : 0}%`;
}

function headingOf(run) {
  const fact = (className, before, value, after) => element("span", className, before, element("b", "", value), after);
  const heading = element("div", "heading", element("h2", "", run.title),
    fact("", "", formatTime(run.end), ""),
    fact("", "", formatCount(run.tasks.length), run.tasks.length === 1 ? " task" : " tasks"),
    fact("", "", formatBytes(run.bytes), " moved"),
    fact("critical", "critical path ", formatTime(run.pathTime), ` (${percent(run.pathTime, run.end)})`));
  if (run.dropped)
    heading.append(element("span", "warning", `${formatCount(run.dropped)} later tasks and transfers were not kept`));
  return heading;
}

// Also places the run's lanes, and makes its canvas.
function sectionOf(run) {
  const names = element("div", "");
  let top = 0;
  for (const lane of run.lanes) {
    Object.assign(lane, {top, height: LANE_HEIGHT[lane.kind]});
    top += lane.height;
    const row = element("div", `lane ${lane.kind}`, element("span", "", lane.name),
                        element("span", "", percent(lane.busy, run.end)));
    row.title = `${lane.name}: busy for ${formatTime(lane.busy)}`;
    row.style.height = `${lane.height}px`;
    names.append(row);
  }
  run.canvas = element("canvas", "");
  run.canvas.style.height = `${top}px`;
  const lanes = run.end ? element("div", "lanes", names, run.canvas) : element("p", "empty", "Nothing ran.");
  return element("section", "", headingOf(run), lanes);
}

function legendEntries(onChoice) {
  const shown = [...rankedKinds.slice(0, MOST_IN_LEGEND), GROUP, TRANSFER].filter(kind => kind.count);
  const buttons = shown.map(kind => {
    const button = element("button", "", swatch(kind), kind.title, element("small", "", `×${formatCount(kind.count)}`));
    button.title = `${formatTime(kind.time)} in all, outside groups`;
    button.addEventListener("click", () => {
      const chosen = view.chosenKind === kind ? null : kind;
      buttons.forEach(other => other.setAttribute("aria-pressed", other === button && chosen !== null));
      onChoice(chosen);
    });
    return button;
  });
  return [...buttons, element("span", "", element("span", "swatch critical"), "critical path")];
}

function shortList(items) {
  const more = items.length - MOST_LISTED;
  return items.slice(0, MOST_LISTED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

function shapeOf(step) {
  if (step.grid)
    return `${formatCount(step.grid)} blocks of ${step.block} threads`;
  if (!step.threads)
    return "";
  return `${step.threads} thread${step.threads > 1 ? "s" : ""}${step.grain ? `, grain ${formatCount(step.grain)}` : ""}`;
}

function stepFacts(step) {
  const {call, name, file, line} = step.label;
  return [["call", name && call], ["source", file && `${file}:${line}`], ["items", formatCount(step.items)],
          ["launch", shapeOf(step)], ["fused", step.fused && `one of ${step.fused} operations`],
          ["not fused with the one before", step.obstacle]];
}

function taskFacts(task) {
  return [["task", `${task.id}${task.critical ? ", on the critical path" : ""}`],
          ["outcome", task.failed && "failed or skipped"],
          ...(task.kind === GROUP ? [] : stepFacts(task.steps[0])),
          ["queued for", formatTime(Math.max(0, task.start - task.submitted))],
          ["reads arrays", shortList(task.reads)], ["writes arrays", shortList(task.writes)],
          ["after", shortList(task.after.map(input => `${titleOf(input)} (${input.id})`))]];
}

function transferFacts(transfer) {
  const seconds = (transfer.end - transfer.start) / 1e9;
  return [["from", transfer.message?.send?.run.title], ["to", transfer.message?.receive?.run.title],
          ["array", `${transfer.array}`], ["bytes", formatCount(transfer.bytes)],
          ["rate", seconds && `${formatBytes(transfer.bytes / seconds)}/s`]];
}

// One line for each operation of a group, however often it stands there.
function groupContents(group) {
  const rows = new Map();
  for (const {label, items, failed} of group.steps) {
    const row = rows.get(label) ?? {count: 0, items: 0, failed: false};
    rows.set(label, {count: row.count + 1, items: row.items + items, failed: row.failed || failed});
  }
  const lines = [...rows].slice(0, MOST_LISTED).map(([label, row]) =>
    element("li", row.failed ? "warning" : "", swatch(label.kind), label.kind.title,
            element("small", "", `${label.name ? `${label.call} ` : ""}×${row.count}, ${formatCount(row.items)} items`)));
  if (rows.size > MOST_LISTED)
    lines.push(element("li", "", `and ${rows.size - MOST_LISTED} more`));
  return element("ul", "", ...lines);
}

function detailsOf(bar) {
  const duration = bar.end - bar.start;
  const facts = [["where", bar.lane.name], ["took", formatTime(duration)],
                 ["began at", formatTime(bar.start, Math.max(duration / 10, 1))],
                 ...(bar.kind === TRANSFER ? transferFacts(bar) : taskFacts(bar))];
  const rows = facts.filter(([, value]) => value)
                    .flatMap(([term, value]) => [element("dt", "", term), element("dd", "", value)]);
  return [element("h2", "", swatch(bar.kind), titleOf(bar)), element("dl", "", ...rows),
          ...(bar.kind === GROUP ? [groupContents(bar)] : [])];
}
