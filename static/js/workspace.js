// Moves within a page without reloading it, and keeps the selection in sight.

const inspector = () => document.querySelector(".inspector");
let opener = null; // the link that opened the inspector, which gets the focus back

// What the main column shows, apart from the selection within it.
function view() {
  const query = new URLSearchParams(location.search);
  return [document.querySelector(".tabs [aria-current]")?.search, query.get("page"), query.get("reading")].join();
}

async function go(link, address = link.href, entry = "push") {
  const shown = view();
  const inInspector = link.closest(".inspector");
  const before = inspector();
  const top = link.getBoundingClientRect().top;

  document.getElementById("workspace").setAttribute("aria-busy", "true");
  await htmx.ajax("GET", address, { target: "#workspace", select: "#workspace", swap: "outerMorph", [entry]: "true" });

  if (view() !== shown) {
    scrollTo(0, 0);
  } else if (link.isConnected && !inInspector) {
    // The inspector narrows the text, which would move the link from under the pointer.
    scrollBy(0, link.getBoundingClientRect().top - top);
  }
  if (inspector() && inspector() !== before) {
    if (!inInspector) opener = link;
    inspector().focus({ preventScroll: true });
  } else if (before && !inspector() && inInspector) {
    opener?.focus();
  }
  if (!seeking) reveal();
}

function reveal() {
  const tab = document.querySelector(".tabs [aria-current]");
  tab?.parentElement.scrollTo(tab.offsetLeft - innerWidth / 2, 0);
  const quote = document.querySelector(".passage mark");
  quote?.parentElement.scrollTo(0, quote.offsetTop - 80);
  document.querySelector(".node[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function markSelection() {
  const chosen = ({ search }) => ["citation", "sentence"].map((name) => new URLSearchParams(search).get(name)).join();
  for (const link of document.querySelectorAll('.task-body a[href*="citation="]')) {
    link.ariaCurrent = chosen(link) === chosen(location) ? "true" : null;
  }
}

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(event.target)) menu.open = false;
  }
  const link = event.target.closest('#workspace a[href^="?"]');
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) {
    event.preventDefault();
    go(link);
  }
});

// A slider names the parameter that it sets. While one seek is on its way, only the newest place is kept.
let seeking = false;
let slid = null;
document.addEventListener("input", async ({ target }) => {
  if (!target.dataset.seek) return;
  slid = target.value;
  if (seeking) return;
  seeking = true;
  try {
    for (let shown, wanted; (wanted = slid) !== shown; shown = wanted) {
      const query = new URLSearchParams(location.search);
      query.delete("page");
      query.set(target.dataset.seek, wanted);
      await go(target, `?${query}`, "replace");
      target.value = slid;
    }
  } finally {
    seeking = false;
  }
});

// The socket is that of the place before.
document.addEventListener("htmx:ws:before:message:incoming", (event) => seeking && event.preventDefault());

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    const menu = document.querySelector(".menu[open]");
    if (menu) menu.open = false;
    else if (!document.querySelector(":popover-open")) [...document.querySelectorAll("[data-escape]")].at(-1)?.click();
  } else if (event.key === "/" && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    document.getElementById("search")?.focus();
  }
});

// An error page or the sign-in page is shown whole, not swapped into the shell.
document.addEventListener("htmx:before:response", (event) => {
  const { response, request } = event.detail.ctx;
  if (response.raw.ok && !response.raw.redirected) return;
  event.preventDefault();
  // A proxy answers so for a server that is away, and this page is more use than the proxy's.
  if ([502, 503, 504].includes(response.raw.status)) document.dispatchEvent(new Event("htmx:error"));
  else location.assign(request.action);
});
document.addEventListener("htmx:error", () => document.getElementById("workspace").removeAttribute("aria-busy"));
document.addEventListener("htmx:after:swap", markSelection);

markSelection();
reveal();
