// Times clicks in the explorer, from the click until the page has changed. See docs/explore.md.

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { launch, Project, settled } from "./common.js";

const CLICKS = 40;

/** Clicks the control that `share` picks, and gives the milliseconds that it took. @param {number} share */
async function click(share) {
  const kinds = ["td button.cell", "td button.cell", "th button.cell", ".card button", ".opener"];
  const controls = document.querySelectorAll(kinds[Math.floor(share * 1000) % kinds.length]);
  const control = /** @type {HTMLElement} */ (controls[Math.floor(share * controls.length)]);
  const done = new Promise((resolve) => {
    new MutationObserver(() => document.body.ariaBusy === "false" && resolve(0)).observe(
      document.body,
      { attributes: true },
    );
  });
  const started = performance.now();
  control.click();
  await done;
  document.body.getBoundingClientRect(); // Includes the layout in the time.
  return performance.now() - started;
}

const browser = await launch();
console.log("median  slowest  (ms)");
for (const file of process.argv.slice(2)) {
  const { server, address } = await new Project({
    "spec.toml": readFileSync(file, "utf8"),
  }).explore();
  const page = await browser.newPage();
  try {
    await page.goto(address);
    await settled(page);
    const times = [];
    for (let count = 1; count <= CLICKS; count++)
      times.push(await page.evaluate(click, (count * Math.SQRT2) % 1));
    times.sort((a, b) => a - b);
    const [median, slowest] = [times[CLICKS / 2], times[CLICKS - 1]].map((it) => it.toFixed(0));
    console.log(median.padStart(6), slowest.padStart(8), "", basename(file));
  } finally {
    await page.close();
    server.kill();
  }
}
await browser.close();
