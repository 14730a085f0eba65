import { $, $$, correct, inTurn, onKeys, onUndo, refresh } from "./common.js";

const boxes = () => $$(".card input");
const chosen = () => boxes().filter((box) => box.checked);

function showSelection() {
  $("#selection").hidden = !chosen().length;
  $("#selection strong").textContent = `${chosen().length} selected`;
}

function select(isChosen) {
  for (const box of boxes()) box.checked = isChosen(box);
  showSelection();
}

async function reload() {
  const kept = chosen().map((box) => box.id);
  await refresh();
  select((box) => kept.includes(box.id));
}

function move(step) {
  const links = $$(".card a");
  const at = links.indexOf(document.activeElement.closest(".card")?.firstElementChild);
  links[at < 0 ? 0 : at + step]?.focus();
}

let last;
addEventListener("click", ({ target, shiftKey }) => {
  if (target.id === "select-all") select(() => true);
  if (!target.matches(".card input")) return;
  const at = boxes().indexOf(target);
  const range = shiftKey && last !== undefined ? boxes().slice(Math.min(at, last), Math.max(at, last) + 1) : [];
  select((box) => (range.includes(box) ? target.checked : box.checked));
  last = at;
});
addEventListener("reset", () => select(() => false));
addEventListener("submit", (event) => {
  if (event.target.id !== "selection") return;
  event.preventDefault();
  const pictures = chosen().map((box) => Number(box.parentElement.dataset.number));
  const correction = { pictures, action: event.submitter.value, term: $("#term").value };
  inTurn(async () => {
    if (!(await correct(correction))) return;
    await reload();
    $(".card:has(:checked) a")?.focus({ preventScroll: true });
  });
});

onKeys({
  arrowleft: () => move(-1),
  arrowright: () => move(1),
  x: () => document.activeElement.closest(".card")?.querySelector("input").click(),
  t: () => $("#term").focus(),
});
onUndo(reload);
showSelection();
