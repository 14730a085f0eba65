import { $, call, correct, inTurn, onKeys, onUndo, percent } from "./common.js";

const term = $("#review")?.dataset.term;
const previewOf = (record) => `/api/pictures/${record.number}/preview?size=large`;
const skipped = new Set();
const decided = new Map();
let waiting = [];
let left = 0;

async function show() {
  if (waiting.length < 2) {
    const limit = Math.min(skipped.size + 50, 1000);
    const response = await call(`review?${new URLSearchParams({ term, limit })}`);
    const known = (record) => skipped.has(record.number) || record.number === waiting[0]?.number;
    waiting.push(...(await response.json()).filter((record) => !known(record)));
    left = Number(response.headers.get("X-Total-Count")) - skipped.size;
  }
  const [record, next] = waiting;
  $("#review .buttons").hidden = $("#current").hidden = !record;
  $("#progress").textContent = record
    ? `${percent(record.score)} sure · ${left.toLocaleString("en")} left, the least certain first`
    : "Nothing is left to review.";
  if (!record) return;
  // A new element, so that the picture before it is never judged in its place.
  const image = Object.assign(new Image(), { alt: record.terms.map((own) => own.term).join(", "), hidden: !record.kind });
  if (record.kind) image.src = previewOf(record);
  $("#current img").replaceWith(image);
  $("#current").href = `/pictures/${record.number}`;
  $("#current span").textContent = [record.caption ?? record.path].flat().join(" ");
  if (next?.kind) new Image().src = previewOf(next);
}

const answer = (action) =>
  inTurn(async () => {
    const [record] = waiting;
    if (!record) return;
    // Of a figure only this was asked: a term that cannot be seen may still be a keyword.
    const asked = action === "reject" ? { action: "mark", visible: false } : { action };
    if (action === "skip") skipped.add(record.number);
    else if (await correct({ pictures: [record.number], term, ...asked })) decided.set(record.number, record);
    else return;
    waiting.shift();
    left -= 1;
    await show();
  });

if (term) {
  $("#review .buttons").onclick = ({ target }) => target.closest("button") && answer(target.closest("button").dataset.action);
  onKeys({ y: () => answer("accept"), n: () => answer("reject"), r: () => answer("rename"), s: () => answer("skip") });
  onUndo((pictures) => {
    const back = pictures.map((number) => decided.get(number)).filter((record) => record && !waiting.includes(record));
    waiting = [...back, ...waiting];
    left += back.length;
    return show();
  });
  inTurn(show);
}
