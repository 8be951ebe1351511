// node images_sharp.cjs OUT_FOLDER WIDTH warm|cold FILE...  Prints the seconds and the CPU seconds for all files.
const fs = require("node:fs");
const sharp = require("sharp");

const [folder, width, mode, ...files] = process.argv.slice(2);

function convert(content, file) {
  const image = sharp(content, { animated: file.endsWith(".gif") });
  return (Number(width) ? image.resize({ width: Number(width) }) : image).webp().toBuffer();
}

(async () => {
  const contents = files.map((file) => fs.readFileSync(file));
  sharp.cache(false); // or the file that warmed it up would not be converted again
  if (mode === "warm") await convert(contents[0], files[0]);
  const [started, cpuBefore] = [performance.now(), process.cpuUsage()];
  const results = [];
  for (const [number, content] of contents.entries()) results.push(await convert(content, files[number]));
  const [wall, cpu] = [performance.now() - started, process.cpuUsage(cpuBefore)];
  results.forEach((result, number) => fs.writeFileSync(`${folder}/${number}.webp`, result));
  console.log(wall / 1e3, (cpu.user + cpu.system) / 1e6);
})();
