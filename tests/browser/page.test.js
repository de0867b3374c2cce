// The explorer and the report, in a browser.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { example, launch, Project, pin, press, settled } from "./common.js";

const browser = await launch();
after(() => browser.close());

/**
 * Opens `address`. The test fails on a script's error, and on a request for anything outside it.
 * @param {import("node:test").TestContext} context @param {string} address
 */
async function open(context, address) {
  const page = await browser.newPage();
  /** @type {string[]} */
  const surprises = [];
  page.on("pageerror", (error) => surprises.push(error.message));
  page.on("request", (it) => it.url().startsWith(address) || surprises.push(it.url()));
  context.after(() => page.close().then(() => assert.deepEqual(surprises, [])));
  await page.goto(address);
  return page;
}

/** @param {import("node:test").TestContext} context @param {Project} project */
async function explore(context, project) {
  const { server, address } = await project.explore();
  context.after(() => server.kill());
  const page = await open(context, address);
  await settled(page);
  return page;
}

/** @param {import("./common.js").Page} page @param {string} name @param {string} note */
async function save(page, name, note) {
  await page.getByLabel("Name", { exact: true }).fill(name);
  await page.getByLabel("Note", { exact: true }).fill(note);
  await press(page, "Save as allowed");
}

test("one request with one grant is refused under U, and accepted and saved under W", async (context) => {
  const weak = example("arbiter.toml");
  const project = new Project({ "arbiter.toml": weak.replaceAll("] W r", "] U r") });
  const page = await explore(context, project);

  await press(page, "Loop from step 2");
  for (let steps = 6; steps > 3; steps--) await press(page, "Fewer steps");
  await pin(page, "r[0]", "100");
  await pin(page, "g[0]", "010");
  const status = await page.locator("#status").innerText();
  assert.match(status, /^Refused/);
  assert.match(status, /asked_again fails: !g\[0\] U r\[0\] is false at step 2/);
  const row = page.locator("tr", { has: page.locator(".failure") });
  assert.equal(await row.locator("code").innerText(), "!g[0] U r[0]");
  assert.match((await row.locator("td").nth(2).getAttribute("class")) ?? "", /failure/);

  project.write("arbiter.toml", weak);
  await page.getByText("Accepted.").waitFor();
  await save(page, "asks_once", "One request, one grant.");
  const saved = project.read("arbiter.toml");
  const line =
    /asks_once = \{ trace = "r\[0\] .*; !r\[0\] .* g\[0\] .*; cycle\{!r\[0\] .*\}", text = "One request, one grant." \}\n/;
  assert.match(saved, line);
  assert.equal(saved.replace(line, ""), weak);
  assert.equal(project.run("-D", "warnings").status, 0);
});

test("properties are switched, opened and tried, and numbers and variants pinned", async (context) => {
  const project = new Project({
    "a.toml": "require.r = 'G F a'",
    "b.toml": example("tiltrotor.toml"),
  });
  const page = await explore(context, project);
  const status = () => page.locator("#status").innerText();
  await page.getByLabel("Spec", { exact: true }).selectOption("specs/b.toml");
  await page.getByLabel("speed at step 1", { exact: true }).fill("50");
  await page.keyboard.press("Enter");
  await page.getByText("Refused.").waitFor();
  assert.match(await status(), /rate_limit/);
  await page.getByRole("group", { name: "rate_limit" }).getByText("off").click();
  await settled(page);
  await page.getByLabel("mode at step 1", { exact: true }).selectOption("transition");
  await settled(page);
  assert.match(await status(), /^Accepted/);
  assert.match(
    (await page.locator("#text").textContent()) ?? "",
    /mode == transition & speed == 50/,
  );

  const rows = await page.locator("tbody tr").count();
  await press(page, "▸ warns");
  assert.equal(await page.locator("tbody tr").count(), rows + 4);
  for (const [formula, place, expected] of [
    ["absence(warnin)", "#notice", /did you mean `warning`/],
    ["absence(mode == transition)", "#status", /^Refused.*try 1/s],
  ]) {
    await page.getByLabel("A formula or a pattern").fill(String(formula));
    await press(page, "Try");
    assert.match(await page.locator(String(place)).innerText(), new RegExp(expected));
  }

  project.write("b.toml", "require.r = 'G('");
  await page.getByText("The spec has an error.").waitFor();
});

test("the environment's winning play is a game to step through", async (context) => {
  const spec = `inputs = { water = "bool", methane = "bool" }
outputs.pump = "bool"
require = { drains = "G(water -> X pump)", safe = "G(methane -> X !pump)" }`;
  const project = new Project({ "pump.toml": spec });
  const page = await explore(context, project);
  const status = () => page.locator("#status").innerText();
  await press(page, "Play");
  assert.match(await status(), /^Unrealizable. No system can meet drains and safe/);
  assert.deepEqual(
    await page.locator("td .cell").evaluateAll((all) => all.map((it) => it.ariaLabel)),
    ["pump at step 0"],
  );

  await press(page, "Next step");
  assert.match(await status(), /drains fails: .* at step [01]/);
  await press(page, "pump at step 1");
  assert.match(await status(), /safe fails: .* at step [01]/);
  assert.doesNotMatch(await status(), /drains fails/);
  await press(page, "Step back");
  assert.match(await status(), /drains fails/);

  project.write("pump.toml", spec.replace("water ->", "water & !methane ->"));
  await page.getByText("Realizable.", { exact: true }).waitFor();
  await press(page, "water at step 0");
  assert.match((await page.locator("#text").textContent()) ?? "", /water & !methane & pump/);
  assert.doesNotMatch(await status(), /fails/);
  await press(page, "Leave the game");
  assert.match(await status(), /^Accepted/);
});

const MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>&amp;";
const MARKED_UP = `[signals]
"<i id=own>" = "bool"
mode = ["<img src=y>", "plain"]
[require]
"${MARKUP}" = { formula = 'G("<i id=own>" -> X(mode == "<img src=y>"))', text = "${MARKUP}" }
[assert]
"</style><img>" = 'G(mode == plain)'
`;

/** @param {import("./common.js").Page} page */
async function assertStaysText(page) {
  assert.equal(await page.locator("img, #own, body script").count(), 0);
  const text = (await page.locator("body").textContent()) ?? "";
  for (const written of [MARKUP, "<i id=own>", "<img src=y>", "</style><img>"]) {
    assert.ok(text.includes(written), written);
  }
}

test("markup in names, text and notes stays text in the explorer", async (context) => {
  const project = new Project({ "<img src=z>.toml": MARKED_UP });
  const page = await explore(context, project);
  await pin(page, "<i id=own>", "1");
  const note = `${MARKUP} "quoted" \\ [require]`;
  await save(page, `"${MARKUP}`, note);
  await page.getByText(note, { exact: true }).waitFor();
  await assertStaysText(page);
});

test("markup stays text in the report, which shows findings, waveforms and suites", async (context) => {
  const suite = "[suite]\npattern = 'absence'\nscope = 'before'\nsnapshot = false";
  const project = new Project({ "<img src=z>.toml": MARKED_UP, "suite.toml": suite });
  assert.equal(project.run("--report", "report.html").status, 1);
  const page = await open(context, pathToFileURL(`${project.root}/report.html`).href);
  await assertStaysText(page);
  assert.match(await page.locator("article h3").first().innerText(), /^assertion_fails/);
  assert.equal(await page.locator("article .waves .failure").count(), 1);
  assert.ok((await page.getByText("passes").count()) > 1);
});
