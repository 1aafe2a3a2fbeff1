// Runs ESLint and TypeScript's checker on every script in static/js but those in unchecked.txt.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

import js from "@eslint/js";
import { ESLint } from "eslint";
import globals from "globals";
import ts from "typescript";

const root = fileURLToPath(new URL("../..", import.meta.url));
const listed = readFileSync(new URL("unchecked.txt", import.meta.url), "utf8").split("\n");
const unchecked = new Set(listed.map((name) => resolve(root, name)));
const files = ts.sys
  .readDirectory(resolve(root, "static/js"), [".js"])
  .filter((file) => !unchecked.has(file));

async function lint() {
  const own = {
    languageOptions: { globals: globals.browser },
    rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" },
  };
  const baseConfig = [js.configs.recommended, own];
  const eslint = new ESLint({ cwd: root, overrideConfigFile: true, baseConfig });
  const formatter = await eslint.loadFormatter("stylish");
  return formatter.format(await eslint.lintFiles(files));
}

function checkTypes() {
  const options = {
    allowJs: true,
    checkJs: true,
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.Preserve,
    types: [],
  };
  const host = ts.createCompilerHost(options);
  host.readFile = (file) => (unchecked.has(file) ? exportsOnly(file) : ts.sys.readFile(file));
  const program = ts.createProgram(files, options, host);
  return ts.formatDiagnostics(ts.getPreEmitDiagnostics(program), host);
}

/** An unchecked script's exports, each of any type: what is inferred without JSDoc misleads. */
function exportsOnly(file) {
  const source = ts.createSourceFile(file, ts.sys.readFile(file), ts.ScriptTarget.ESNext);
  const isExport = ({ kind }) => kind === ts.SyntaxKind.ExportKeyword;
  const declared = source.statements.flatMap((statement) => {
    if (ts.isExportDeclaration(statement)) return statement.exportClause?.elements ?? [];
    if (!statement.modifiers?.some(isExport)) return [];
    return statement.declarationList?.declarations ?? [statement];
  });
  const lines = declared.map(({ name }) => `/** @type {any} */ export let ${name.text};`);
  return [...lines, "export {};"].join("\n");
}

const report = (await lint()) + checkTypes();
console.log(report || `No faults in ${files.length} scripts.`);
process.exitCode = report ? 1 : 0;
