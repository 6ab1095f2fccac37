// Conveniences. Every page also works without them.

const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};
const notify = (...parts) => document.querySelector("#notice").replaceChildren(...parts);

// Completion in the search box.

const search = document.querySelector("#search");
const completions = document.querySelector("#completions");
let chosen = -1;

function offer(rows) {
  completions.replaceChildren(...rows.map(option));
  completions.hidden = !rows.length;
  search.ariaExpanded = rows.length > 0;
  choose(-1);
}

function option(row, place) {
  const facts = [row.rank ?? row.label, `${row.papers} ${row.papers === 1 ? "paper" : "papers"}`];
  if (row.matched !== row.name) facts.push(`also ${row.matched}`);
  const item = element("li", { id: `completion-${place}`, role: "option" }, row.name);
  item.append(element("small", {}, facts.join(" · ")));
  item.onclick = () => location.assign(`/concept?${new URLSearchParams({ id: row.id })}`);
  return item;
}

function choose(place) {
  chosen = place;
  [...completions.children].forEach((item, at) => (item.ariaSelected = at === place));
  search.setAttribute("aria-activedescendant", completions.children[place]?.id ?? "");
}

search.oninput = async () => {
  const q = search.value;
  choose(-1);
  const answer = await fetch(`/api/search?${new URLSearchParams({ q, limit: 8 })}`);
  const { rows = [] } = await answer.json();
  if (q === search.value && document.activeElement === search) offer(rows);
};
search.onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) choose(Math.max(-1, Math.min(chosen + step, completions.children.length - 1)));
  else if (event.key === "Enter" && chosen >= 0) completions.children[chosen].click();
  else if (event.key === "Escape" && !completions.hidden) offer([]);
  else return;
  event.preventDefault();
};
search.onblur = () => offer([]);
completions.onmousedown = (event) => event.preventDefault(); // Or the box would blur before the click.

// Verdicts, without losing one's place in the list.

const SAID = { accepted: "Accepted.", rejected: "Rejected, and left out of all counts.", none: "Undone." };
const cards = () => [...document.querySelectorAll(".piece")];

async function judge(fields, next) {
  const answer = await fetch("/verdicts", { method: "POST", body: new URLSearchParams(fields) }).catch(() => null);
  if (!answer) return notify("Not saved: the server has stopped.");
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  if (!answer.redirected) return notify(`Not saved: ${page.querySelector(".problem")?.textContent ?? answer.status}`);
  const main = document.querySelector("main");
  main.replaceChildren(...page.querySelector("main").childNodes);
  (cards().find((card) => card.dataset.piece === next) ?? main).focus({ preventScroll: true });
  const own = `${fields.pmid} ${fields.piece}`;
  const undo = element("button", { onclick: () => judge({ ...fields, verdict: "none" }, own) }, "Undo");
  notify(SAID[fields.verdict], ...(fields.verdict === "none" ? [] : [undo]));
}

document.addEventListener("submit", (event) => {
  if (!event.target.matches(".verdict")) return;
  event.preventDefault();
  const fields = Object.fromEntries(new FormData(event.target, event.submitter));
  const card = event.target.closest(".piece");
  const next = fields.verdict === "rejected" ? (card.nextElementSibling ?? card) : card;
  judge(fields, next.dataset.piece);
});

// A page that the browser kept in memory may have counts from before a verdict.
window.onpageshow = (event) => event.persisted && location.pathname !== "/annotate" && location.reload();

// Files dropped on the page that annotates.

const box = document.querySelector("#annotate");
if (box) {
  const { files, text } = box.elements;
  const showDrop = (event) => {
    const hasFiles = event.dataTransfer.types.includes("Files");
    document.body.classList.toggle("dropping", hasFiles && event.type === "dragover");
    if (hasFiles) event.preventDefault();
    return hasFiles;
  };
  document.ondragover = document.ondragleave = (event) => void showDrop(event);
  document.ondrop = (event) => {
    if (!showDrop(event)) return;
    files.files = event.dataTransfer.files;
    text.value = "";
    box.requestSubmit();
  };
  box.onsubmit = (event) => {
    // A browser that is still sending would show a broken connection, not the server's reason.
    const most = Number(box.dataset.mostBytes);
    if ([...files.files].reduce((sum, file) => sum + file.size, 0) > most) {
      event.preventDefault();
      notify(`That is over ${most / 1e6} MB. \`gutbrain graph build\` takes files of any size.`);
    }
  };
}
