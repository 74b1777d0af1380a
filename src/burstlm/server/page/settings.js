// The settings form. `settings` always holds its values, by name.

import { remembered } from "./api.js";
import { byId } from "./dom.js";

export const settings = {};

export function watchSettings(changed) {
  const form = byId("choices");
  const property = (control) => (control.type === "checkbox" ? "checked" : "value");
  const apply = () => {
    Object.assign(document.documentElement.dataset, { theme: settings.theme, size: settings.size });
    changed();
  };
  const stored = remembered("settings") ?? {};
  for (const control of form.elements) {
    settings[control.name] = stored[control.name] ?? control[property(control)];
    control[property(control)] = settings[control.name];
  }
  form.addEventListener("change", ({ target }) => {
    settings[target.name] = target[property(target)];
    remembered("settings", settings);
    apply();
  });
  apply();
}
