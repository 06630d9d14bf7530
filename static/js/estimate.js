// Asks for the estimate again whenever the chosen files, collections, model or length change.

const place = document.getElementById("estimate");
const form = place.closest("form");
let asking = null;

async function ask() {
  const files = [...form.querySelectorAll("[type=file]:not([name=template])")].flatMap((input) => [...input.files]);
  const kept = [...form.querySelectorAll("[name=kept]:checked")].map((box) => Number(box.dataset.size));
  const query = new URLSearchParams({ bytes: [...files.map((file) => file.size), ...kept].reduce((a, b) => a + b, 0) });
  for (const box of form.querySelectorAll("[name=collections]:checked")) query.append("collections", box.value);
  query.set("model", form.elements.model?.value ?? "");
  query.set("length", form.elements.namedItem("length").value);

  asking?.abort();
  asking = new AbortController();
  try {
    const response = await fetch(`${place.dataset.url}?${query}`, { signal: asking.signal, redirect: "error" });
    place.textContent = response.ok ? (await response.text()).trim() : "";
  } catch (error) {
    if (error.name !== "AbortError") place.textContent = "";
  }
}

form.addEventListener("change", ask);
// Removing a file fires no change.
form.addEventListener("click", (event) => event.target.matches("button[type=button]") && ask());
ask();
