// What every page has: the time zone, the theme, shortcuts, and forms that preview.
import { refresh, swap } from "./live.js";
import "./grid.js";
import "./log.js";
import "./pan-zoom.js";

const root = document.documentElement;
const remember = (name, value) => {
  document.cookie = `tradewind_${name}=${value}; path=/; max-age=31536000; samesite=lax`;
};

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (!document.cookie.split("; ").includes(`tradewind_zone=${zone}`)) {
  remember("zone", zone);
  refresh();
}

const commands = {
  theme() {
    const dark = (root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
    remember("theme", (root.dataset.theme = dark ? "light" : "dark"));
  },
  zone(button) {
    remember("utc", button.value);
    location.reload();
  },
};

addEventListener("click", ({ target }) => {
  const button = target.closest("[data-command]");
  if (button) commands[button.dataset.command](button);
});

addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A filter's results, and its URL, follow what is typed.
addEventListener("input", ({ target: { form } }) => {
  if (!form?.matches("[data-filter]")) return;
  const given = [...new FormData(form)].filter(([, value]) => value);
  history.replaceState(null, "", `?${new URLSearchParams(given)}`);
  refresh({ asked: true });
});

// A form that changes things shows what it would change. Only the latest answer counts.
let previews = 0;
addEventListener("input", async ({ target: { form } }) => {
  if (!form?.matches("[data-preview]")) return;
  const body = new FormData(form);
  const mine = ++previews;
  body.set("preview", "1");
  const page = await (await fetch(form.action, { method: "POST", body })).text();
  if (mine === previews) swap(page, "[data-preview-result]");
});

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  const control = [...document.querySelectorAll("[data-key]")].findLast((each) => each.dataset.key === event.key);
  if (!control) return;
  event.preventDefault();
  if (control.matches("input")) control.select();
  else control.click();
});

document.querySelector("[aria-invalid]")?.focus();
