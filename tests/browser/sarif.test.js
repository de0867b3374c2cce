// The SARIF log against the OASIS schema, as Microsoft's package has it.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import Ajv from "ajv";
import { Project } from "./common.js";

const require = createRequire(import.meta.url);
const ajv = new Ajv({ schemaId: "auto" }).addMetaSchema(
  require("ajv/lib/refs/json-schema-draft-04.json"),
);
const isSarif = ajv.compile(require("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"));

test("a log with errors, warnings, a trace and bad input is valid SARIF", () => {
  const project = new Project({
    "a <b> ü.toml": "require.'{0}' = 'G a'\nrequire.'[x](y)' = 'F !a'",
    "cruise.toml": "require.a = 'G(c -> X l)'\nrequire.b = 'G(c -> X !l)'\nassert.c = 'G l'",
    "broken.toml": "require.a = 'G('",
  });
  const log = JSON.parse(project.run("--message-format", "sarif").stdout);
  assert.ok(isSarif(log), ajv.errorsText(isSarif.errors));
  assert.equal(log.runs[0].results.length, 3);
  assert.equal(log.runs[0].invocations[0].toolExecutionNotifications.length, 1);
  log.runs[0].results[0].level = "fatal";
  assert.ok(!isSarif(log));
});
