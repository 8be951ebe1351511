// Bundles each source folder into OUT/NAME/app.js, with a source map that says what went in.
// node bundle.cjs BUNDLERS_FOLDER BUNDLER OUT SOURCE...
const fs = require("node:fs");
const path = require("node:path");
const { createRequire } = require("node:module");
const { pathToFileURL } = require("node:url");

const [tools, bundler, out, ...sources] = process.argv.slice(2);
const tool = createRequire(path.join(tools, "index.js"));
const define = { "process.env.NODE_ENV": '"production"', global: "globalThis" };

const webpackLike = (build) => (entry, folder) =>
  new Promise((resolve, reject) => {
    const output = { path: folder, filename: "app.js", devtoolModuleFilenameTemplate: "[absolute-resource-path]" };
    const module = { rules: [{ test: /\.m?js$/, resolve: { fullySpecified: false } }] };
    build()({ mode: "production", entry, output, module, devtool: "hidden-source-map" }, (error, stats) =>
      error || stats.hasErrors() ? reject(error ?? stats.toString("errors-only")) : resolve(),
    );
  });

const vite = (name) => async (entry, folder) => {
  const { build } = await import(pathToFileURL(path.join(tools, "node_modules", name, "dist/node/index.js")));
  const rollupOptions = { output: { entryFileNames: "app.js" } };
  const options = { outDir: folder, sourcemap: "hidden", emptyOutDir: true, rollupOptions };
  await build({ root: path.dirname(entry), configFile: false, logLevel: "error", define, build: options });
};

const bundlers = {
  esbuild: (entry, folder, minify = true) => {
    const outfile = path.join(folder, "app.js");
    const options = { bundle: true, minify, define, sourcemap: "external", logLevel: "error" };
    return tool("esbuild").build({ entryPoints: [entry], outfile, ...options });
  },
  unminified: (entry, folder) => bundlers.esbuild(entry, folder, false),
  webpack: webpackLike(() => tool("webpack")),
  rspack: webpackLike(() => tool("@rspack/core").rspack),
  vite: vite("vite"),
  vite5: vite("vite5"),
  parcel: async (entry, folder) => {
    const { Parcel } = tool("@parcel/core");
    const settings = { "@parcel/resolver-default": { packageExports: true }, alias: { buffer: false, process: false } };
    fs.writeFileSync("package.json", JSON.stringify({ ...JSON.parse(fs.readFileSync("package.json")), ...settings }));
    const target = { distDir: folder, distEntry: "app.js", context: "browser", outputFormat: "esmodule" };
    await new Parcel({
      entries: entry,
      defaultConfig: tool.resolve("@parcel/config-default"),
      mode: "production",
      env: { NODE_ENV: "production" },
      shouldDisableCache: true,
      shouldAutoInstall: false,
      cacheDir: path.join(out, ".cache"),
      targets: { app: { ...target, engines: { browsers: "Chrome 100" }, sourceMap: { inlineSources: true } } },
      defaultTargetOptions: { shouldScopeHoist: true },
    }).run();
  },
};

(async () => {
  for (const source of sources) {
    try {
      await bundlers[bundler](path.join(source, "main.js"), path.join(out, path.basename(source)));
    } catch (error) {
      console.error(`${bundler} cannot build ${source}: ${String(error).slice(0, 400)}`);
    }
  }
  process.exit();
})();
