// The runs as objects, from the rows that html.c writes. Times are in nanoseconds.
"use strict";

const PALETTE = ["#5b9bd9", "#f2a03d", "#5cb878", "#b48ad9", "#e8c84a", "#4fc0c4",
                 "#e98573", "#a3b84f", "#c29a78", "#e59bc4", "#8896e8", "#8fd0a8"];
const GROUP = {title: "recorded group", colour: "#7fa6c9", time: 0, count: 0};
const TRANSFER = {title: "transfer", colour: "#a4adba", time: 0, count: 0};
const LANE_ORDER = ["gpu", "cpu", "transfer"];

// What shares a colour and an entry in the legend, by title, across all runs.
const kinds = new Map();

function kindOf(title) {
  if (!kinds.has(title))
    kinds.set(title, {title, time: 0, count: 0});
  return kinds.get(title);
}

function readStep(labels, [label, items, grid, block, threads, grain, failed, fused, obstacle]) {
  labels[label].kind.count++;
  return {label: labels[label], items, grid, block, threads, grain, failed, fused, obstacle};
}

function addBar(run, bar) {
  bar.lane.bars.push(bar);
  bar.lane.busy += bar.end - bar.start;
  bar.kind.time += bar.end - bar.start;
  run.end = Math.max(run.end, bar.end);
}

function readTask(run, lanes, labels, [lane, start, duration, id, submitted, critical, rows, after, reads, writes]) {
  const steps = rows.map(row => readStep(labels, row));
  const task = {lane: lanes[lane], start, end: start + duration, id, submitted, critical, steps, reads, writes,
                after: after.map(position => run.tasks[position]),
                kind: steps.length > 1 ? GROUP : steps[0].label.kind,
                failed: steps.some(step => step.failed)};
  GROUP.count += steps.length > 1;
  if (critical) {
    run.path.push(task);
    run.pathTime += duration;
  }
  run.tasks.push(task);
  addBar(run, task);
}

// Transfers may overlap in one lane, so searches go by `reach`, the latest end so far, which never falls.
function indexLane(lane) {
  let reach = 0;
  lane.bars.sort((a, b) => a.start - b.start);
  for (const bar of lane.bars)
    bar.reach = reach = Math.max(reach, bar.end);
}

// A message between ranks has an end in each of two runs.
const messagesByNumber = new Map();

function addEnd(number, end, bar) {
  const message = messagesByNumber.get(number) ?? {};
  messagesByNumber.set(number, message);
  return Object.assign(message, {[end]: bar});
}

function readRun(data) {
  const lanes = data.lanes.map(([name, kind]) => ({name, kind, bars: [], busy: 0}));
  const labels = data.labels.map(([call, name, file, line]) => ({call, name, file, line, kind: kindOf(name || call)}));
  const run = {title: data.title, dropped: data.dropped, tasks: [], path: [], pathTime: 0, bytes: 0, end: 0};
  for (const row of data.tasks)
    readTask(run, lanes, labels, row);
  for (const [lane, start, duration, bytes, array, message, sent] of data.transfers) {
    const bar = {run, lane: lanes[lane], start, end: start + duration, bytes, array, kind: TRANSFER};
    addBar(run, bar);
    if (message)
      bar.message = addEnd(message, sent ? "send" : "receive", bar);
    run.bytes += bytes;
    TRANSFER.count++;
  }
  lanes.forEach(indexLane);
  run.lanes = lanes.sort((a, b) => LANE_ORDER.indexOf(a.kind) - LANE_ORDER.indexOf(b.kind) ||
                                   a.name.localeCompare(b.name, "en", {numeric: true}));
  return run;
}

const runs = JSON.parse(document.getElementById("data").textContent).map(readRun);
const messages = {bars: [...messagesByNumber.values()].filter(({send, receive}) => send && receive)
                                                      .map(ends => ({...ends, start: ends.send.start, end: ends.receive.end}))};
indexLane(messages);
const rankedKinds = [...kinds.values()].sort((a, b) => b.time - a.time);
rankedKinds.forEach((kind, rank) => kind.colour = PALETTE[rank % PALETTE.length]);

// The position of the first of these bars that reaches `time`.
function firstReaching(bars, time) {
  let low = 0;
  for (let high = bars.length; low < high;) {
    const middle = (low + high) >> 1;
    if (bars[middle].reach < time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// The lane's bar at `time`, or else the nearest within `slack` of it.
function barAt(lane, time, slack) {
  let nearest = null;
  let least = slack;
  for (let i = firstReaching(lane.bars, time - slack); lane.bars[i]?.start <= time + slack; i++) {
    const distance = Math.max(lane.bars[i].start - time, time - lane.bars[i].end, 0);
    if (distance <= least)
      [nearest, least] = [lane.bars[i], distance];
  }
  return nearest;
}

function titleOf(bar) {
  if (bar.kind === TRANSFER)
    return formatBytes(bar.bytes);
  return bar.kind === GROUP ? `group of ${bar.steps.length}` : bar.kind.title;
}

// With `resolution`, it has just the digits that tell values that far apart; otherwise it has three.
function formatScaled(value, units, resolution) {
  let scale = 0;
  while (scale < units.length - 1 && Math.abs(value) >= 999.5 * 1000 ** scale)
    scale++;
  const shown = value / 1000 ** scale;
  const decimals = resolution ? Math.ceil(-Math.log10(resolution / 1000 ** scale) - 1e-9)
                              : shown >= 99.95 ? 0 : shown >= 9.995 ? 1 : 2;
  return `${shown.toFixed(scale ? Math.max(0, decimals) : 0)} ${units[scale]}`;
}

function formatTime(nanoseconds, resolution) {
  return formatScaled(nanoseconds, ["ns", "µs", "ms", "s"], resolution);
}

function formatBytes(bytes) {
  return formatScaled(bytes, ["B", "kB", "MB", "GB", "TB"]);
}

function formatCount(count) {
  return count.toLocaleString("en");
}
