// The CPU milliseconds that wappalyzer-core takes to load a pack, and then to match one page (the median of the rounds).
// node wappalyzer_core.cjs PEER_FOLDER PACK_FOLDER PAGE_JSON ROUNDS
const fs = require("node:fs");

const [peer, pack, pageFile, rounds] = process.argv.slice(2);
const read = (file) => JSON.parse(fs.readFileSync(file));
const cpu = (job) => {
  const before = process.cpuUsage();
  job();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
};

let core;
const load = cpu(() => {
  core = require(`${peer}/node_modules/wappalyzer-core`);
  const files = fs.readdirSync(`${pack}/technologies`);
  core.setCategories(read(`${pack}/categories.json`));
  core.setTechnologies(Object.assign({}, ...files.map((file) => read(`${pack}/technologies/${file}`))));
});
const page = read(pageFile);
const times = Array.from({ length: rounds }, () => cpu(() => core.resolve(core.analyze(page))));
console.log(JSON.stringify({ load, match: times.sort((a, b) => a - b)[times.length >> 1] }));
