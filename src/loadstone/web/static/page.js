// The server holds every choice and words every sentence. This sends changes to it, and shows that it is at work.
"use strict";

const byId = (id) => document.getElementById(id);
const table = document.body.dataset.table;

function complain(message) {
  byId("complaint-text").textContent = message;
  byId("complaint").hidden = !message;
}

/** A response that went well. Otherwise the server's reason is shown, and there is none. */
async function ask(path, options) {
  try {
    const response = await fetch(table + path, options);
    if (response.ok) return response;
    complain(await response.text());
  } catch {
    complain(document.body.dataset.unreachable);
  }
  return null;
}

// Progress appears only when work has lasted a moment.

let tasks = 0;
let watching;

function begin() {
  if (tasks++) return;
  document.body.setAttribute("data-busy", "");
  watching = setInterval(showProgress, 400);
}

function end() {
  if (--tasks) return;
  document.body.removeAttribute("data-busy");
  clearInterval(watching);
  byId("progress").hidden = true;
}

async function showProgress() {
  const box = byId("progress");
  const state = (table && (await (await ask("/progress"))?.json())) || {};
  if (!tasks) return;
  box.querySelector("span").textContent = state.task ?? box.dataset.working;
  if (state.task) box.querySelector("progress").value = state.share;
  else box.querySelector("progress").removeAttribute("value");
  box.hidden = false;
}

// Changes are sent one after another, so none is lost. The view is fetched after the last of them, and a view
// that is still on its way when a change is made is dropped, so an old answer never covers a newer one.

let sent = Promise.resolve();
let unsent = 0;

function change(pairs) {
  const view = byId("view");
  begin();
  unsent++;
  complain("");
  htmx.trigger(view, "htmx:abort");
  sent = sent.then(async () => {
    await ask("/choices", { method: "POST", body: new URLSearchParams(pairs) });
    if (!--unsent) htmx.trigger(view, "refresh");
    end();
  });
}

async function download(link) {
  begin();
  complain("");
  await sent;
  const file = await (await ask(link.pathname.slice(table.length) + link.search))?.blob();
  end();
  if (!file) return;
  const address = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href: address, download: link.download }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60000);
}

async function copy(button) {
  await navigator.clipboard.writeText(byId(button.dataset.copy).textContent);
  const label = button.textContent;
  button.textContent = button.dataset.copied;
  button.addEventListener("blur", () => (button.textContent = label), { once: true });
}

/** Controls show what the server holds, but for a field that is being typed in. */
function settleControls(view) {
  for (const option of view.querySelectorAll("option")) option.selected = option.defaultSelected;
  for (const input of view.querySelectorAll("input")) {
    if (input.type === "radio") input.checked = input.defaultChecked;
    else if (!input.typing) input.value = input.defaultValue;
  }
}

function showFault(view) {
  const cell = view.querySelector("[aria-invalid]");
  const frame = cell?.closest(".sheet");
  if (!frame || frame.contains(document.activeElement)) return;
  const beyond = cell.getBoundingClientRect().right - frame.getBoundingClientRect().right;
  if (beyond > 0) frame.scrollLeft += beyond + 40;
}

/** In a narrow window the choices stand above the results, so they start folded. */
function foldChoices() {
  const choices = byId("choices");
  if (!choices || choices.seen) return;
  choices.seen = true;
  const wide = () => getComputedStyle(choices.querySelector("summary")).display === "none";
  choices.open = wide();
  window.onresize = () => (choices.open ||= wide());
}

function workOnTable() {
  const view = byId("view");
  let focused = false;
  view.addEventListener("input", ({ target }) => (target.typing = true));
  view.addEventListener("focusout", ({ target }) => (target.typing = false));
  view.addEventListener("change", ({ target }) => {
    target.typing = false;
    change([[target.name, target.value]]);
  });
  document.addEventListener("click", (event) => {
    const control = event.target.closest("button, a");
    if (control?.dataset.changes) change(JSON.parse(control.dataset.changes));
    else if (control?.dataset.copy) copy(control);
    else if (control?.download) {
      event.preventDefault();
      download(control);
    } else if (control?.href && unsent) {
      event.preventDefault();
      sent.then(() => location.assign(control.href));
    }
  });
  view.addEventListener("htmx:before:request", ({ target }) => target === view && begin());
  view.addEventListener("htmx:finally:request", ({ target }) => target === view && end());
  view.addEventListener("htmx:after:request", (event) => {
    const { response, text } = event.detail.ctx;
    if (response.status < 400) return;
    event.preventDefault(); // a refusal is text, and must not be taken for HTML
    complain(text);
  });
  view.addEventListener("htmx:before:swap", ({ target }) => {
    if (target === view) focused = view.contains(document.activeElement);
  });
  view.addEventListener("htmx:after:swap", ({ target }) => {
    if (target !== view) return;
    settleControls(view);
    showFault(view);
    foldChoices();
    // The control that was used may be gone, such as the answer to a question.
    if (focused && !view.contains(document.activeElement)) view.focus({ preventScroll: true });
  });
  view.addEventListener("htmx:error", () => complain(document.body.dataset.unreachable));
}

function offerToOpen() {
  const picker = byId("file");
  const cells = byId("cells");
  const open = () => {
    if (picker.files[0]?.size > Number(picker.dataset.most)) complain(picker.dataset.tooLarge);
    else if (picker.files.length) return picker.form.requestSubmit();
    picker.value = "";
  };
  picker.addEventListener("change", open);
  document.addEventListener("submit", begin);
  document.addEventListener("dragover", () => picker.form.classList.add("over"));
  document.addEventListener("dragleave", () => picker.form.classList.remove("over"));
  document.addEventListener("drop", ({ dataTransfer }) => {
    picker.form.classList.remove("over");
    picker.files = dataTransfer.files;
    open();
  });
  document.addEventListener("paste", ({ target, clipboardData }) => {
    if (target === cells) return;
    cells.value = clipboardData.getData("text/plain");
    cells.form.requestSubmit();
  });
}

// A browser would otherwise leave the page to show a dropped file.
for (const name of ["dragover", "drop"]) {
  document.addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
// A page restored by the Back button may show choices that have changed since.
window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
byId("complaint").querySelector("button").addEventListener("click", () => complain(""));
if (table) workOnTable();
else offerToOpen();
