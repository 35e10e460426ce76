import { badField, type Problem } from "@belfry/shared/input";
import { DAY_MS, type Duration, formatDuration, limits } from "@belfry/shared/model";
import jsep from "jsep";

const FUNCTIONS = ["pow", "sqrt", "abs", "exp", "floor", "ceil", "round", "min", "max"] as const;
const OPERATORS: Record<string, (a: number, b: number) => number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
};

/** NaN for whatever is no such arithmetic. */
function evaluate(expression: jsep.Expression, retried: number): number {
  const [node, of] = [expression as jsep.CoreExpression, (part: jsep.Expression): number => evaluate(part, retried)];
  if (node.type === "Literal" && typeof node.value === "number") return node.value;
  if (node.type === "Identifier" && node.name === "retried") return retried;
  if (node.type === "UnaryExpression") return OPERATORS[node.operator]?.(0, of(node.argument)) ?? Number.NaN;
  if (node.type === "BinaryExpression") return OPERATORS[node.operator]?.(of(node.left), of(node.right)) ?? Number.NaN;
  const name = node.type === "CallExpression" && FUNCTIONS.find((known) => known === node.callee.name);
  return name ? (Math[name] as typeof Math.max)(...node.arguments.map(of)) : Number.NaN;
}

const refusal = (header: string): Problem =>
  badField(
    header,
    `must give milliseconds from numbers, retried, + - * / and ${FUNCTIONS.join(", ")}, like "1000 * pow(2, retried)"`,
  );

function readFormula(header: string, text: string): (retried: number) => number {
  if (text.length > limits.ruleLength)
    throw badField(header, `is longer than the limit of ${limits.ruleLength} characters`);
  try {
    const tree = jsep(text);
    return (retried) => evaluate(tree, retried);
  } catch {
    throw refusal(header);
  }
}

const waitOf = (ms: number): Duration => formatDuration(Math.min(Math.ceil(ms), DAY_MS));
const USUAL = Array.from({ length: limits.retryDelays }, (_, retried) =>
  waitOf(1000 * Math.floor(Math.exp(2.5 * (retried + 1)))),
);

/** The wait before each retry, by the formula in that header or by QStash's own. None is longer than a day. */
export function retryDelays(retries: number, header: string, formula: string | undefined): Duration[] {
  if (formula === undefined) return USUAL.slice(0, retries);
  const msOf = readFormula(header, formula);
  if (Number.isNaN(msOf(0))) throw refusal(header);
  return Array.from({ length: retries }, (_, retried) => {
    const ms = msOf(retried);
    if (!(ms >= 0)) throw refusal(header);
    return waitOf(ms);
  });
}
