// Prints, as JSON, the Observatory's score, points and time for each host:port given.
import { pathToFileURL } from "node:url";

const [scanner, ...hosts] = process.argv.slice(2);
const { scan } = await import(pathToFileURL(scanner));
const results = [];
for (const host of hosts) {
  const started = performance.now();
  const { scan: { score }, tests } = await scan(host);
  const seconds = (performance.now() - started) / 1000;
  const points = Object.fromEntries(Object.entries(tests).map(([name, test]) => [name, test.scoreModifier]));
  results.push({ score, points, seconds });
}
console.log(JSON.stringify(results));
