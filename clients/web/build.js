// Builds the bundle that the server embeds: the players' client and the console. With --check it writes nothing, and
// fails if the committed one is stale.

import console from "node:console";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import process from "node:process";
import { build } from "esbuild";

const BUNDLE = "../../crates/server/web-bundle";

const { outputFiles, metafile } = await build({
  entryPoints: [
    { in: "src/main.tsx", out: "app" },
    { in: "src/styles/app.css", out: "app" },
    { in: "src/console/main.tsx", out: "console" },
    { in: "src/console/console.css", out: "console" },
  ],
  outdir: BUNDLE,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome111", "firefox121", "safari16.4"],
  legalComments: "none",
  banner: { js: "/* Built from clients/web. The licences of its libraries are in licenses.txt. */" },
  metafile: true,
  write: false,
});

/** Players get nothing of the console, and the console has no way to call the players' services. */
const KEPT_OUT = { "app.js": /^src\/console\/|\/parlor\/admin\//, "console.js": /^src\/api\/(clients|stored)\.ts$/ };

for (const [name, pattern] of Object.entries(KEPT_OUT)) {
  const stray = Object.keys(metafile.outputs[`${BUNDLE}/${name}`].inputs).find((path) => pattern.test(path));
  if (stray) throw new Error(`${name} must not include ${stray}: remove the import that leads there.`);
}

const read = (path) => readFileSync(path, "utf8");

/** A package's licence file or, where it ships none, the notices at the top of its bundled sources. */
function noticeOf(name, sources) {
  const folder = `../node_modules/${name}`;
  const { version, license } = JSON.parse(read(`${folder}/package.json`));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  const headers = sources.map((source) => /^\/\/ Copyright.*\n(\/\/.*\n)*/m.exec(read(source))?.[0] ?? "");
  const texts = file ? [read(`${folder}/${file}`)] : headers.map((header) => header.replace(/^\/\/ ?/gm, ""));
  return [`${name} ${version} (${license})\n`, ...new Set(texts.filter(Boolean))].join("\n");
}

function licences() {
  const sources = Object.keys(metafile.inputs).sort();
  const names = new Set(sources.flatMap((path) => /^\.\.\/node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []));
  const sourcesOf = (name) => sources.filter((path) => path.startsWith(`../node_modules/${name}/`));
  const notices = [...names].map((name) => noticeOf(name, sourcesOf(name)));
  const parlor = `Parlor's web client\n\n${read("../../LICENSE")}`;
  return [parlor, ...notices, read("apache-2.0.txt")].join(`\n${"-".repeat(80)}\n\n`);
}

const files = [
  ...outputFiles.map(({ path, text }) => [basename(path), text]),
  ...readdirSync("public").map((name) => [name, read(`public/${name}`)]),
  ["licenses.txt", licences()],
];

for (const [name, text] of files) {
  // Cargo rebuilds the server when a file is touched, so an unchanged one is left alone.
  if (read(`${BUNDLE}/${name}`) === text) continue;
  if (process.argv.includes("--check")) {
    console.error(`The bundle's ${name} is stale: run \`make web\`, and commit crates/server/web-bundle.`);
    process.exitCode = 1;
  } else {
    writeFileSync(`${BUNDLE}/${name}`, text);
  }
}
