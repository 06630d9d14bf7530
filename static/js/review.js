// Keyboard shortcuts and selection, in the Inbox and on the Decision pages.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const TICKS = '[type="checkbox"][name="item"]';

function showTicks() {
  const ticked = new Set(all(`${TICKS}:checked`).map((box) => box.value)).size;
  for (const output of all("[data-ticked]")) output.textContent = ticked;
  // Approving would pass the very claims that were selected for rejection.
  for (const button of all("[data-unless-ticked]")) button.hidden = ticked > 0;
}

function show(element) {
  element?.focus({ preventScroll: true });
  element?.scrollIntoView({ block: "center" });
}

function step(among, by) {
  const here = among.findIndex((element) => element.contains(document.activeElement));
  show(among[Math.max(0, Math.min(here + by, among.length - 1))]);
}

function press(key, shift) {
  const items = all(".item");
  const statements = all("[data-statement]");
  const item = document.activeElement.closest(".item");
  const tick = (item ?? document.activeElement.closest(".facts"))?.querySelector(TICKS);
  const named = `[data-key="${CSS.escape(key)}"]:not([hidden])`;
  // With nothing ticked, a decision in the Inbox is on the item in hand.
  if (item && document.querySelector(`#bulk ${named}`) && !all(`${TICKS}:checked`).length) tick?.click();
  const together = all(`${TICKS}:checked`).length && document.querySelector(`#bulk ${named}`);
  const target = together || document.querySelector(`${named}:not(#bulk *)`);

  if (items.length && (key === "j" || key === "k")) step(items, key === "j" ? 1 : -1);
  else if (statements.length && (key === "n" || key === "p")) step(statements, key === "n" ? 1 : -1);
  else if (items.length && key === "x" && shift) (item ?? items[0]).closest(".group").querySelector("[data-all]")?.click();
  else if (tick && key === "x") tick.click();
  else if (item === document.activeElement && key === "enter") item.querySelector("[data-open], summary")?.click();
  else if (key === "e" && statements.includes(document.activeElement)) location = `${document.activeElement.href}#edit`;
  else if (target) target.click();
  else if (key === "e" && statements.length) step(statements, 1);
  else return false;
  return true;
}

function openChoice(choice) {
  choice.open = true;
  const field = choice.querySelector("textarea");
  field?.focus();
  field?.setSelectionRange(field.value.length, field.value.length);
}

document.addEventListener("keydown", (event) => {
  const open = document.querySelector(".choices > details[open]");
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    const form = event.target.closest("form") ?? open?.querySelector("form") ?? document.querySelector("[data-confirms]");
    if (!event.repeat) form?.requestSubmit(form.querySelector(".primary"));
  } else if (event.key === "Escape" && open) {
    open.open = false;
    open.querySelector("summary").focus();
  } else if (!(event.ctrlKey || event.metaKey || event.altKey || event.target.matches('textarea, select, input:not([type="checkbox"])'))) {
    // A key that is held down must not decide the next item too.
    if (event.repeat && !"jknp".includes(event.key)) return;
    if (press(event.key.toLowerCase(), event.shiftKey)) event.preventDefault();
  }
});

document.addEventListener("click", (event) => {
  const choice = event.target.closest(".choices > details > summary")?.parentElement;
  if (!choice) return;
  event.preventDefault();
  if (choice.open) choice.open = false;
  else openChoice(choice);
});

// After a refusal, the form that was sent is open again.
const wanted = document.querySelector(".choices > details[open]") ?? (location.hash === "#edit" ? document.querySelector("[data-edit]") : null);
if (wanted) openChoice(wanted);
// An edit that was doubted has one step left.
wanted?.querySelector('[type="checkbox"][name="overrule"]')?.focus();
// A redirect inherits the fragment, which would open the editor of the next claim too.
if (location.hash === "#edit") history.replaceState(null, "", location.pathname + location.search);

// Back from one of a node's claims, the reviewer goes on from the same place.
if (document.getElementById("inbox")) sessionStorage.removeItem("statement");
if (all("[data-statement]").length) {
  const [path, place] = JSON.parse(sessionStorage.getItem("statement") ?? "[]");
  sessionStorage.removeItem("statement");
  if (path === location.pathname && !wanted) show(all("[data-statement]")[place]);
  addEventListener("pagehide", () => {
    const inHand = all("[data-statement]").indexOf(document.activeElement);
    if (inHand >= 0) sessionStorage.setItem("statement", JSON.stringify([location.pathname, inHand]));
  });
}

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-all]")) {
    for (const box of all(TICKS, event.target.closest(".group"))) box.checked = event.target.checked;
  }
  showTicks();
});

// The list follows the count, unless someone is in the middle of something.
document.addEventListener("inbox:count", async ({ detail: count }) => {
  const inbox = document.getElementById("inbox");
  const busy = () => inbox.querySelector(":checked:not(option), details[open], input:focus");
  if (!inbox || Number(inbox.dataset.count) === count || busy()) return;
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  const fresh = page.getElementById("inbox");
  if (fresh && inbox.isConnected && !busy()) await htmx.swap({ text: fresh.outerHTML, target: inbox, swap: "outerMorph" });
});

document.addEventListener("htmx:after:swap", showTicks);
addEventListener("pageshow", showTicks);
