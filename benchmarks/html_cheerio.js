// The same count with cheerio. Prints the counts, and the CPU seconds of a warm pass over the files.
const { readFileSync } = require("node:fs");
const cheerio = require("cheerio");

function count(bytes) {
  const elements = {};
  const attributes = {};
  const byElement = {};
  let maxDepth = 0;
  const visit = (node, depth) => {
    if (node.attribs) {
      maxDepth = Math.max(maxDepth, ++depth);
      elements[node.name] = (elements[node.name] ?? 0) + 1;
      for (const local in node.attribs) {
        const prefix = node["x-attribsPrefix"]?.[local];
        const name = prefix ? `${prefix}:${local}` : local;
        attributes[name] = (attributes[name] ?? 0) + 1;
        const own = (byElement[node.name] ??= {});
        own[name] = (own[name] ?? 0) + 1;
      }
    }
    for (const child of node.children ?? []) visit(child, depth);
  };
  visit(cheerio.load(bytes.toString()).root()[0], 0);
  return { elements, attributes, attributes_by_element: byElement, max_depth: maxDepth };
}

const pages = JSON.parse(readFileSync(0, "utf8")).map((path) => readFileSync(path));
const counts = pages.map(count);
const started = process.cpuUsage();
const wall = performance.now();
pages.forEach(count);
const { user, system } = process.cpuUsage(started);
console.log(JSON.stringify({ counts, cpu: (user + system) / 1e6, wall: (performance.now() - wall) / 1e3 }));
