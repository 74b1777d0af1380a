// The reference, drawn from the server's own OpenAPI description.

import { ask } from "./api.js";
import { make } from "./dom.js";

const api = await (await fetch("openapi.json")).json();
const resolved = (schema) => api.components.schemas[schema.$ref?.split("/").at(-1)] ?? schema;

function kindOf(field) {
  const kinds = field.enum ?? field.anyOf?.map((each) => each.type) ?? [field.type];
  const most = field.maximum ?? field.maxLength ?? field.maxItems;
  const notes = [most && `up to ${most.toLocaleString("en")}`];
  if ("default" in field) notes.push(`by default ${JSON.stringify(field.default)}`);
  return [kinds.join(" | "), ...notes].filter(Boolean).join(", ");
}

function rowsOf(schema, path = "") {
  return Object.entries(resolved(schema).properties ?? {}).flatMap(([name, field]) => [
    make(
      "tr",
      {},
      make("th", { scope: "row" }, make("code", {}, path + name)),
      make("td", { className: "note" }, kindOf(field)),
      make("td", {}, field.description ?? ""),
    ),
    ...rowsOf(field.items ?? {}, `${name}[].`),
  ]);
}

for (const [path, { post }] of Object.entries(api.paths)) {
  const { schema, example } = post.requestBody.content["application/json"];
  const body = make("input", { value: JSON.stringify(example ?? {}), autocomplete: "off" });
  const result = make("pre", { role: "status", tabIndex: 0 });
  const onsubmit = async (event) => {
    event.preventDefault();
    try {
      result.textContent = JSON.stringify(await ask(path.slice(1), JSON.parse(body.value)), null, 2);
    } catch (error) {
      result.textContent = error.message;
    }
  };
  document.querySelector("main").append(
    make(
      "section",
      { className: "card", id: post.operationId },
      make("h2", {}, `POST ${path}`),
      make("p", {}, post.summary),
      make("h3", {}, "Request"),
      make("table", {}, ...rowsOf(schema)),
      make("h3", {}, "Answer"),
      make("table", {}, ...rowsOf(post.responses[200].content["application/json"].schema)),
      make("form", { onsubmit }, make("label", { className: "field" }, "Try it", body), make("button", {}, "Send")),
      result,
    ),
  );
}
