// The report's editor: rearrange sections and sentences in the page, and send the result as one field.

const form = document.querySelector("#editor");
const picker = document.querySelector("#picker");
const all = (selector, within) => [...within.querySelectorAll(selector)];
const fresh = (name) => document.querySelector(`#new-${name}`).content.firstElementChild.cloneNode(true);

function content() {
  const sections = all("[data-key]", form).map((section) => {
    let bullet = false;
    const sentences = all("li", section).map((line) => {
      const place = line.querySelector("select").value;
      bullet = place === "same" ? bullet : place === "bullet";
      const claims = all("[data-claim]", line).map((chip) => chip.dataset.claim);
      return { text: line.querySelector("textarea").value, claims, bullet, starts_paragraph: place !== "same" };
    });
    return { key: section.dataset.key, title: section.querySelector("[data-title]").value, sentences };
  });
  return JSON.stringify({ sections });
}

// At the edge of its section, a sentence moves on into the next one.
function move(item, up) {
  const sibling = (element) => (up ? element.previousElementSibling : element.nextElementSibling);
  if (sibling(item)) sibling(item)[up ? "before" : "after"](item);
  else if (item.matches("li")) {
    sibling(item.closest("[data-key]"))?.querySelector("[data-lines]")[up ? "append" : "prepend"](item);
  }
}

function cite(line) {
  const chips = line.querySelector("[data-claims]");
  const chosen = all("[data-claim]", chips).map((chip) => chip.dataset.claim);
  const boxes = all("[type=checkbox]", picker);
  for (const box of boxes) box.checked = chosen.includes(box.value);
  picker.querySelector("ul").prepend(...boxes.filter((box) => box.checked).map((box) => box.closest("li")));
  picker.onchange = () => {
    const chip = (box) => {
      const span = Object.assign(document.createElement("span"), { className: "count", textContent: box.dataset.ref });
      span.dataset.claim = box.value;
      span.title = box.nextElementSibling.textContent;
      return span;
    };
    chips.replaceChildren(...boxes.filter((box) => box.checked).map(chip));
  };
  picker.showModal();
}

const actions = {
  up: (item) => move(item, true),
  down: (item) => move(item, false),
  cite,
  delete(item) {
    const neighbour = item.nextElementSibling ?? item.previousElementSibling ?? item.parentElement.parentElement;
    item.remove();
    neighbour.querySelector("textarea, button").focus();
  },
  "add-line": (item) => item.querySelector("[data-lines]").appendChild(fresh("line")).querySelector("textarea").focus(),
  "add-section": () => form.querySelector("[data-sections]").appendChild(fresh("section")).querySelector("input").focus(),
};

form.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-do]");
  if (!button) return;
  actions[button.dataset.do](button.closest("[data-item]"));
  if (button.matches("[data-do=up], [data-do=down]")) button.focus(); // moving an element drops its focus
});

const search = picker.querySelector("[type=search]");
search.addEventListener("input", () => {
  for (const row of all("li", picker)) row.hidden = !row.textContent.toLowerCase().includes(search.value.toLowerCase());
});

form.querySelector("[aria-invalid]")?.scrollIntoView({ block: "center" });

let saved = "unsaved" in form.dataset ? "" : content();
form.addEventListener("submit", () => (form.elements.content.value = saved = content()));
addEventListener("beforeunload", (event) => content() === saved || event.preventDefault());

form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat) form.requestSubmit();
});
