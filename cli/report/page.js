// Draws the page from the JSON in #data. All that comes from the module is set as text, never as markup.
"use strict";

const report = JSON.parse(document.getElementById("data").textContent);
const part = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children) element.append(child);
  return element;
}
const html = (tag, attributes, children = []) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, children = []) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const note = (text) => html("div", { class: "note" }, [text]);
const tableRows = (rows) => rows.map((row) => html("tr", {}, row.map((cell) => html("td", {}, [cell]))));

function show(id, children) {
  part(id).replaceChildren();
  fill(part(id), {}, children);
}

function drawSlm(kernel) {
  if (kernel.slm.length === 0) return [note("No local variables.")];
  const total = kernel.facts["SLM bytes"];
  const percent = (bytes) => `${(100 * bytes) / total}%`;
  const boxes = kernel.slm.map(({ name, offset, size }) =>
    svg("rect", { class: "variable", x: percent(offset), y: 1, width: percent(size), height: 22 },
        [svg("title", {}, [name])]));
  const rows = kernel.slm.map(({ name, offset, size }) => [name, `${size} B at ${offset}`]);
  return [svg("svg", { width: "100%", height: 30 }, boxes), html("table", {}, tableRows(rows))];
}

function drawPressure(kernel) {
  const [width, height, left, top] = [480, 150, 32, 14];
  const limit = kernel.facts["registers available"];
  const peak = kernel.pressure.reduce((a, b) => Math.max(a, b), 0);
  const x = (index) => left + ((width - left) * index) / Math.max(kernel.pressure.length, 1);
  const y = (count) => height - ((height - top) * count) / Math.max(peak, limit);
  const steps = kernel.pressure.map((count, index) => `V${y(count)}H${x(index + 1)}`).join("");
  const peakAt = x(kernel.pressure.indexOf(peak));
  const axisLabel = (count) => svg("text", { x: left - 5, y: y(count) + 4, "text-anchor": "end" }, [count]);

  return [svg("svg", { viewBox: `0 0 ${width} ${height + 6}`, width: "100%", height: 170 }, [
    svg("path", { class: "area", d: `M${left} ${height}${steps}V${height}Z` }),
    svg("line", { class: "limit", x1: left, x2: width, y1: y(limit), y2: y(limit) }),
    axisLabel(0),
    axisLabel(limit),
    svg("text", { x: peakAt, y: y(peak) - 4, "text-anchor": peakAt > width / 2 ? "end" : "start" },
        [`peak ${peak}`]),
  ])];
}

// Each line of the listing, with the "file:line" of the source that it came from.
function parseAssembly(text) {
  let origin = null;
  return text.trimEnd().split("\n").map((line) => {
    origin = line.match(/^\/\/ (.+:\d+)$/)?.[1] ?? origin;
    if (line.startsWith("//")) return { line, origin, kind: "comment" };
    if (/^\w+:$/.test(line)) return { line, kind: "label", label: line.slice(0, -1) };
    const [, predicate = "", mnemonic = ""] = line.match(/^\s*(\([^)]*\))?\s*([a-z]+)/) ?? [];
    return {
      line, origin, mnemonic,
      kind: mnemonic.startsWith("send") ? "message" : "",
      // A goto names the next join, then where its lanes go on.
      target: /^(goto|jmpi|while|call)$/.test(mnemonic) ? line.match(/\b(S\d+_)?L\d+\b/g)?.at(-1) : undefined,
      neverFallsThrough: line.includes("EOT") || (/^(goto|jmpi|ret)$/.test(mnemonic) && !predicate.includes("f")),
    };
  });
}

function findBlocks(lines) {
  const blocks = [], labelled = new Map();
  const targets = new Set(lines.map((line) => line.target));
  let block = null;

  lines.forEach((line, row) => {
    if (targets.has(line.label ?? null) && block?.count > 0) block = null;
    if (!line.label && (!line.mnemonic || line.mnemonic === "nop")) return;
    if (!block) blocks.push((block = { row, count: 0 }));
    if (line.label) return labelled.set(line.label, block);
    block.count++;
    block.last = line;
    if (line.target || line.neverFallsThrough) block = null;
  });
  return { blocks: blocks.filter(({ count }) => count > 0), labelled };
}

function drawFlow(lines) {
  const [gap, middle, half, highestArc] = [22, 52, 12, 50];
  const { blocks, labelled } = findBlocks(lines);
  const shapes = [];
  let right = 2;

  for (const block of blocks) {
    Object.assign(block, { x: right, width: 30 + 5 * Math.sqrt(block.count) });
    right += block.width + gap;
  }
  blocks.forEach((block, index) => {
    const { x, width } = block, target = labelled.get(block.last.target);
    if (!block.last.neverFallsThrough && blocks[index + 1])
      shapes.push(svg("path", { class: "edge", d: `M${x + width} ${middle}h${gap}` }));
    if (target?.count > 0) {
      const side = target.x <= x ? 1 : -1, from = x + width - 8, to = target.x + 8, y = middle + side * half;
      const bend = y + side * Math.min(highestArc, 16 + Math.abs(to - from) / 12);
      shapes.push(svg("path", { class: side > 0 ? "edge back" : "edge",
                                d: `M${from} ${y}C${from} ${bend} ${to} ${bend} ${to} ${y}` }));
    }
    const box = svg("g", { class: "block", tabindex: 0 }, [
      svg("rect", { x, y: middle - half, width, height: 2 * half, rx: 4 }),
      svg("text", { x: x + width / 2, y: middle + 4, "text-anchor": "middle" }, [block.count]),
    ]);
    box.onclick = box.onfocus = () => mark("assembly", (_, row) => row === block.row);
    shapes.push(box);
  });
  const arrow = svg("marker", { id: "arrow", refX: 7, refY: 3.5, markerWidth: 7, markerHeight: 7, orient: "auto" },
                    [svg("path", { d: "M0 0L7 3.5L0 7Z" })]);
  return [svg("svg", { width: right, height: 2 * middle }, [arrow, ...shapes])];
}

const codeLine = (text, kind, origin) =>
  html("div", origin ? { class: kind, "data-origin": origin } : { class: kind }, [text]);

function drawSource(lines) {
  const origins = new Set(lines.map((line) => line.origin).filter(Boolean));
  const files = new Set([...origins].map((origin) => origin.replace(/:\d+$/, "")));

  if (files.size === 0) return [note("The module records no source lines. Give clang -gline-tables-only.")];
  return [...files].flatMap((file) => {
    const text = report.sources.find(({ name }) => name === file)?.text;
    if (text === undefined) return [note(`${file} was not found.`)];
    return [codeLine(file, "label"), ...text.split(/\r?\n/).map((line, index) => {
      const origin = `${file}:${index + 1}`, isUsed = origins.has(origin);
      return codeLine(`${String(index + 1).padStart(4)}  ${line}`, isUsed ? "" : "comment", isUsed && origin);
    })];
  });
}

function scrollToRow(id, row) {
  if (row) part(id).scrollTop = row.offsetTop - part(id).clientHeight / 4;
}

function mark(id, isChosen, scrolls = true) {
  const chosen = [...part(id).children].filter((row, index) => row.classList.toggle("marked", isChosen(row, index)));
  if (scrolls) scrollToRow(id, chosen[0]);
}

function showKernel() {
  const kernel = report.kernels[part("kernel").selectedIndex];
  const lines = parseAssembly(kernel.assembly);
  const dumps = report.dumps.filter((dump) => dump.kernel === null || dump.kernel === kernel.name);
  const chosenPass = part("pass").value;

  show("warnings", report.warnings.filter((warning) => !report.kernels.some(
    (other) => other !== kernel && other.name === warning.kernel)).map(({ text }) => html("li", {}, [text])));
  show("facts", tableRows(Object.entries(kernel.facts)));
  show("arguments", tableRows(kernel.arguments.map(({ name, kind, size }, index) =>
    [name ?? `#${index}`, kind === "value" ? `value, ${size} B` : kind])));
  show("slm", drawSlm(kernel));
  show("pressure", drawPressure(kernel));
  show("flow", drawFlow(lines));
  show("source", drawSource(lines));
  scrollToRow("source", part("source").querySelector("[data-origin]"));
  show("assembly", lines.map(({ line, kind, origin }) => codeLine(line, kind, origin)));

  show("pass", dumps.map(({ pass, text }, index) =>
    html("option", { value: pass }, [text === dumps[index - 1]?.text ? `${pass} (no change)` : pass])));
  const lastIr = dumps.findIndex(({ pass }) => pass === "uniformity") - 1;
  part("pass").selectedIndex = Math.max(chosenPass ? dumps.findIndex(({ pass }) => pass === chosenPass) : lastIr, 0);
  part("pass").onchange = () => show("ir", [dumps[part("pass").selectedIndex]?.text ?? ""]);
  part("pass").onchange();
}

part("columns").onclick = ({ target }) => {
  const origin = target.dataset.origin;
  for (const id of origin ? ["source", "assembly"] : [])
    mark(id, (row) => row.dataset.origin === origin, target.parentElement.id !== id);
};

// A dump that repeats the one before it is stored without its text.
report.dumps.forEach((dump, index) => (dump.text ??= report.dumps[index - 1].text));
document.title = `spvgen: ${report.module}`;
show("subject", [`${report.module} for ${report.device}`]);
show("kernel", report.kernels.map(({ name }) => html("option", {}, [name])));
part("kernel").onchange = showKernel;
if (report.kernels.length > 0) showKernel();
else document.querySelector("main").replaceChildren(note("The module has no kernels."));
