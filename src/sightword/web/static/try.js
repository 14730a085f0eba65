import { $, percent } from "./common.js";

const form = $("#try");
const chooser = $("input[type=file]", form);
const shown = $("#drop img");
let latest = 0;

function say(text, terms = []) {
  $("#outcome").textContent = text;
  $("#result").replaceChildren(...terms.map(rowOf));
}

function rowOf(term) {
  const row = $("#row").content.cloneNode(true);
  $("strong", row).textContent = term.term;
  for (const name of ["visible", "keyword"]) {
    $(`.${name}`, row).hidden = term[name] === null;
    $(`.${name} meter`, row).value = term[name] ?? 0;
    $(`.${name} .number`, row).textContent = percent(term[name]);
  }
  $("p", row).textContent = `From the ${term.evidence.join(" and ")}${term.specific ? ` · more exactly ${term.specific}` : ""}`;
  return row;
}

async function tag() {
  const own = ++latest;
  const [file] = chooser.files;
  if (file?.size > form.dataset.limit) return say(`${file.name} is over the limit of ${form.dataset.limit / 1e6} MB.`);
  const body = new FormData(form);
  if (!file) body.delete("image");
  say("Looking…");
  try {
    const record = await (await fetch("/api/tag", { method: "POST", body })).json();
    const kind = record.kind ? `A ${record.kind}.` : "";
    const hint = body.get("caption") && !record.concreteness ? " Only English text is read." : "";
    if (own === latest) say(record.error ?? record.detail ?? (record.terms.length ? kind : `${kind} No term is sure enough.${hint}`), record.terms);
  } catch (error) {
    say(error.message);
  }
}

function take(files) {
  if (!files.length) return;
  chooser.files = files;
  URL.revokeObjectURL(shown.src);
  shown.src = URL.createObjectURL(files[0]);
  tag();
}

// A browser cannot show RAW or HEIC, though sightword reads them.
shown.onload = shown.onerror = ({ type }) => (shown.hidden = type === "error");
chooser.onchange = () => take(chooser.files);
addEventListener("paste", (event) => take(event.clipboardData.files));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => (event.preventDefault(), take(event.dataTransfer.files)));
form.onsubmit = (event) => (event.preventDefault(), tag());
form.onreset = () => ((shown.hidden = true), latest++, say(""));
