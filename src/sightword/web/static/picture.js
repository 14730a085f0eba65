import { $, $$, correct, inTurn, onKeys, onUndo, refresh } from "./common.js";

const rows = () => $$(".terms li[data-term]");
const focusedRow = () => document.activeElement.closest(".terms li[data-term]");

async function decide(correction) {
  if (await correct({ pictures: [Number($(".detail").dataset.number)], ...correction })) await refresh();
}

function move(step) {
  const at = rows().indexOf(focusedRow());
  rows()[at < 0 ? 0 : at + step]?.focus();
}

// `work` gets the term that has the focus once the earlier keys are done.
const onFocused = (work) => () =>
  inTurn(() => {
    const row = focusedRow() ?? rows()[0];
    row?.focus();
    return row && decide({ term: row.dataset.term, ...work(row) });
  });
const toggled = (name) =>
  onFocused((row) => ({ action: "mark", [name]: $(`.${name} .yes`, row)?.ariaPressed !== "true" }));

addEventListener("click", ({ target }) => {
  const button = target.closest("button[data-action], button[data-mark]");
  if (!button) return;
  const { action = "mark", mark, answer } = button.dataset;
  const marks = mark ? { [mark]: answer === "true" } : {};
  inTurn(() => decide({ action, term: button.closest("[data-term]").dataset.term, ...marks }));
});
addEventListener("submit", (event) => {
  if (event.target.id !== "add") return;
  event.preventDefault();
  const term = $("#term").value;
  inTurn(() => decide({ action: "accept", term }));
});

onKeys({
  arrowup: () => inTurn(() => move(-1)),
  arrowdown: () => inTurn(() => move(1)),
  y: onFocused(() => ({ action: "accept" })),
  n: onFocused(() => ({ action: "reject" })),
  r: onFocused(() => ({ action: "rename" })),
  a: () => $("#term").focus(),
  ...($(".score.keyword") && { v: toggled("visible"), k: toggled("keyword") }),
});
onUndo(refresh);
