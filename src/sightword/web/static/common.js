// What every page has: the API, notices with undo, keys, suggestions and the rename dialog.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
export const percent = (score) => `${Math.round(100 * score)}%`;

export async function call(path, body) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(`/api/${path}`, body && { method: "POST", headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

let fading;
export function notify(text, canUndo = false) {
  $("#notice").hidden = false;
  $("#notice span").textContent = text;
  $("#undo").hidden = !canUndo;
  clearTimeout(fading);
  fading = setTimeout(() => ($("#notice").hidden = true), 8000);
}

// Keys may come quicker than answers, and each must see what the one before it did.
let queue = Promise.resolve();
export const inTurn = (work) => (queue = queue.then(work).catch((error) => notify(error.message)));

// This tab's corrections, so that undo never takes back one that was made elsewhere.
const made = JSON.parse(sessionStorage.made ?? "[]");
const remember = () => (sessionStorage.made = JSON.stringify(made.slice(-1000)));
const DONE = { accept: "Accepted", reject: "Rejected", rename: "Renamed", mark: "Marked", clear: "Cleared" };

export async function correct(correction) {
  if (correction.action === "rename" && !(correction.to = await askName(correction.term))) return false;
  const { correction: number } = await (await call("corrections", correction)).json();
  const renamed = correction.to ? ` to “${correction.to}”` : "";
  const marks = correction.action === "mark" ? ["visible", "keyword"].filter((name) => name in correction) : [];
  const marked = marks.map((name) => ` as ${correction[name] ? "" : "not "}${name}`).join(" and");
  const text = `${DONE[correction.action]} “${correction.term}”${renamed}${marked}`;
  if (number) made.push({ number, text });
  remember();
  notify(number ? text : "Nothing changed", Boolean(number));
  return true;
}

export function onUndo(after) {
  const undo = () =>
    inTurn(async () => {
      if (!made.length) return notify("Nothing to undo");
      const { pictures } = await (await call("corrections/undo", { correction: made.at(-1).number })).json();
      const { text } = made.pop();
      remember();
      notify(`Undone: ${text}${pictures.length > 1 ? ` in ${pictures.length} pictures` : ""}`, made.length > 0);
      await after(pictures);
    });
  $("#undo").onclick = undo;
  onKeys({ u: undo });
}

function askName(term) {
  const dialog = $("#rename");
  $("span", dialog).textContent = $("input", dialog).value = term;
  dialog.returnValue = "";
  dialog.showModal();
  $("input", dialog).select();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue && $("input", dialog).value.trim());
  });
}

// Shows the page as it now is, and keeps the focus where it was.
export async function refresh() {
  const html = await (await fetch(location.href)).text();
  const focused = document.activeElement.closest("main [id]")?.id;
  $("main").replaceWith($("main", new DOMParser().parseFromString(html, "text/html")));
  if (focused) (document.getElementById(focused) ?? $$(".terms li").at(-1))?.focus({ preventScroll: true });
}

export function onKeys(actions) {
  addEventListener("keydown", (event) => {
    const isTyping = event.target.closest("dialog, textarea, input:not([type=checkbox])");
    const action = actions[event.key.toLowerCase()];
    if (action && !isTyping && !(event.ctrlKey || event.metaKey || event.altKey)) {
      event.preventDefault();
      action();
    }
  });
}

onKeys({ "/": () => $("#search").select() });
addEventListener("keydown", (event) => event.key === "Escape" && event.target.matches("input") && event.target.blur());

addEventListener("input", async ({ target }) => {
  if (!target.matches("[data-suggest]")) return;
  const typed = target.value;
  // In a query it is the last word that is completed.
  const [, before, start] = typed.match(target.dataset.suggest === "query" ? /^(.*\s-?|-?)(.*)$/ : /^()(.*)$/);
  const words = await (await call(`suggest?q=${encodeURIComponent(start)}`)).json();
  if (target.value === typed) $("#suggestions").replaceChildren(...words.map((word) => new Option(before + word)));
});
