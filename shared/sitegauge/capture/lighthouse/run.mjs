// Audits one page in a running browser and prints the report. Lighthouse's own CLI would write a config file.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const parent = process.ppid;
setInterval(() => process.ppid === parent || process.exit(1), 500); // a killed parent cannot end us

const { module, url, port, loadWithinMs } = JSON.parse(readFileSync(0, "utf8"));
const part = (name) => import(new URL(name, pathToFileURL(module)));
const { navigationGather } = await part("gather/navigation-runner.js");
const { Runner } = await part("runner.js");

const flags = {
  hostname: "127.0.0.1",
  port,
  logLevel: "silent",
  enableErrorReporting: false,
  maxWaitForLoad: loadWithinMs,
  maxWaitForFcp: loadWithinMs,
  output: [],
};
const { artifacts, runnerOptions } = await navigationGather(undefined, url, { flags });

// In a browser of one process, as on Lambda, the page's thread has another name. Lighthouse would then audit the
// browser's own thread, and see none of the page's work. What it has computed from the trace so far is wrong too.
for (const event of artifacts.Trace?.traceEvents ?? []) {
  if (event.name === "thread_name" && event.args.name === "Chrome_InProcRendererThread") {
    event.args.name = "CrRendererMain";
    runnerOptions.computedCache = new Map();
  }
}
const { lhr } = await Runner.audit(artifacts, runnerOptions);
process.stdout.write(JSON.stringify(lhr), () => process.exit());
