// Project Wallace's side of benchmarks/css.py. Run it in the folder where the package is installed.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const { analyze } = await import(pathToFileURL("node_modules/@projectwallace/css-analyzer/dist/index.js"));
const [url] = process.argv.slice(2);

if (url) {
  // A whole process: fetch the page and its sheets, analyse them, print the result.
  const html = await (await fetch(url)).text();
  const links = [...html.matchAll(/href="([^"]+)"/g)].map((link) => new URL(link[1], url));
  const sheets = await Promise.all(links.map(async (link) => (await fetch(link)).text()));
  console.log(JSON.stringify(analyze(sheets.join("\n"))));
} else {
  // A warm process: each line names the files of one page.
  for await (const line of createInterface({ input: process.stdin })) {
    const css = JSON.parse(line).map((path) => readFileSync(path, "utf8")).join("\n");
    const started = performance.now();
    const { rules, selectors, declarations, values } = analyze(css);
    const seconds = (performance.now() - started) / 1000;
    const totals = [rules.total, selectors.total, declarations.total];
    console.log(JSON.stringify({ seconds, totals, colors: Object.keys(values.colors.unique) }));
  }
}
