// Wappalyzer's own browser driver on each address. Prints {address: {name: version}}.
// node wappalyzer.cjs PEER_FOLDER ADDRESS...
const [peer, ...addresses] = process.argv.slice(2);
const Wappalyzer = require(`${peer}/node_modules/wappalyzer`);

(async () => {
  // Without `probe` it asks for no DNS records and no robots.txt.
  const driver = new Wappalyzer({ probe: false, recursive: false, maxWait: 30000 });
  await driver.init();
  const found = {};
  for (const address of addresses) {
    const site = await driver.open(address);
    const { technologies, urls } = await site.analyze();
    if (Object.values(urls).some(({ error }) => error)) throw new Error(JSON.stringify(urls));
    found[address] = Object.fromEntries(technologies.map(({ name, version }) => [name, version]));
  }
  await driver.destroy();
  console.log(JSON.stringify(found));
})();
