// Lists the chosen files, adds to them with each drop, and stops a file past the limit before it is sent.

const form = document.querySelector("form[enctype]");
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

function size(bytes) {
  const [unit, amount] = bytes < 1e6 ? ["kilobyte", bytes / 1e3] : ["megabyte", bytes / 1e6];
  return amount.toLocaleString(document.documentElement.lang, { style: "unit", unit, maximumFractionDigits: 1 });
}

// A zip has a larger limit, which the server checks.
const isTooLarge = (file) => file.size > form.dataset.maxMb * 1e6 && !/\.zip$/i.test(file.name);

function checkLimits() {
  const { maxUploadMb, maxFiles, tooLarge, tooMuch, tooMany } = form.dataset;
  const inputs = [...form.querySelectorAll("[type=file]")];
  const files = inputs.flatMap((input) => [...input.files]);
  const large = files.find(isTooLarge);
  let problem = "";
  if (large) problem = `${large.name}: ${tooLarge}`;
  else if (files.length > maxFiles) problem = tooMany;
  else if (files.reduce((sum, file) => sum + file.size, 0) > maxUploadMb * 1e6) problem = tooMuch;
  inputs[0].setCustomValidity(problem);
}

for (const field of form.querySelectorAll(".uploads")) {
  const input = field.querySelector("[type=file]");
  let chosen = [];

  function choose(files) {
    chosen = files;
    const transfer = new DataTransfer();
    chosen.forEach((file) => transfer.items.add(file));
    input.files = transfer.files;
    field.querySelector("[data-chosen]").replaceChildren(...chosen.map(line));
    checkLimits();
  }

  function line(file) {
    const note = isTooLarge(file)
      ? { className: "status bad", textContent: form.dataset.tooLarge }
      : { className: "muted", textContent: size(file.size) };
    const remove = element("button", { type: "button", className: "button quiet", textContent: form.dataset.remove });
    remove.addEventListener("click", () => {
      choose(chosen.filter((other) => other !== file));
      input.focus();
    });
    const item = element("li");
    item.append(element("span", { className: "clip", textContent: file.name }), element("span", note), remove);
    return item;
  }

  input.addEventListener("change", () => {
    const added = [...input.files];
    const isNew = (file) => !chosen.some((old) => ["name", "size", "lastModified"].every((key) => old[key] === file[key]));
    choose(input.multiple || !added.length ? [...chosen, ...added.filter(isNew)] : added);
  });
  for (const type of ["dragenter", "dragleave", "drop"]) {
    input.addEventListener(type, () => input.parentElement.classList.toggle("over", type === "dragenter"));
  }
}

// A file dropped beside its mark would make the browser leave the page, and lose what was typed.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => {
    if (event.dataTransfer.types.includes("Files") && event.target.type !== "file") event.preventDefault();
  });
}

form.addEventListener("submit", ({ submitter }) => {
  const hasFiles = [...form.querySelectorAll("[type=file]")].some((input) => input.files.length);
  if (!hasFiles || !submitter?.dataset.busy) return;
  const label = submitter.textContent;
  submitter.textContent = submitter.dataset.busy;
  addEventListener("pageshow", () => (submitter.textContent = label), { once: true });
});
