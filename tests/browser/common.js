// Runs the real binary in a scratch directory, and a headless Chromium beside it.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

export const repository = fileURLToPath(new URL("../..", import.meta.url));
const binary = path.resolve(repository, process.env.LTLCHECK ?? "target/debug/cargo-ltlcheck");

const scratch = fs.mkdtempSync(path.join(tmpdir(), "ltlcheck-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));

/** A scratch directory, removed when the process ends. */
export class Project {
  root = fs.mkdtempSync(path.join(scratch, "project-"));

  /** @param {Record<string, string>} specs the files of `specs/` */
  constructor(specs) {
    fs.mkdirSync(path.join(this.root, "specs"));
    for (const [name, text] of Object.entries(specs)) this.write(name, text);
  }

  /** @param {string} name @param {string} text */
  write(name, text) {
    fs.writeFileSync(path.join(this.root, "specs", name), text);
  }

  /** @param {string} name */
  read(name) {
    return fs.readFileSync(path.join(this.root, "specs", name), "utf8");
  }

  /** @param {string[]} args */
  run(...args) {
    return spawnSync(binary, args, { cwd: this.root, encoding: "utf8" });
  }

  /** Starts `explore`. The caller kills `server`. */
  async explore() {
    const server = spawn(binary, ["explore"], {
      cwd: this.root,
      stdio: ["ignore", "pipe", "ignore"],
    });
    const [address] = await once(createInterface(server.stdout), "line");
    return { server, address: String(address) };
  }
}

/** @param {string} name a spec under this repository's `specs/` */
export const example = (name) => fs.readFileSync(path.join(repository, "specs", name), "utf8");

/** Starts the Chromium that `CHROMIUM` names, or the one on `PATH`. */
export function launch() {
  const onPath = (process.env.PATH ?? "")
    .split(path.delimiter)
    .map((it) => path.join(it, "chromium"));
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath.find(fs.existsSync) });
}

/** Waits until every action so far is answered. @param {Page} page */
export const settled = (page) => page.waitForSelector("body[aria-busy=false]");

/** @param {Page} page @param {string} name a button's whole label */
export async function press(page, name) {
  await page.getByRole("button", { name, exact: true }).click();
  await settled(page);
}

/**
 * Pins a bool from step 0 on. One click pins a cell to true, and a second to false.
 * @param {Page} page @param {string} signal @param {string} bits
 */
export async function pin(page, signal, bits) {
  for (const [step, bit] of [...bits].entries()) {
    await press(page, `${signal} at step ${step}`);
    if (bit === "0") await press(page, `${signal} at step ${step}`);
  }
}
