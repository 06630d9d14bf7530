// Keeps the Inbox's count in the navigation current, on every page.

const SECONDS = 3;
const link = document.querySelector("[data-count-url]");

function show(count) {
  const badge = link.querySelector(".count") ?? Object.assign(document.createElement("b"), { className: "count" });
  badge.textContent = count;
  if (count) link.append(badge);
  else badge.remove();
  document.dispatchEvent(new CustomEvent("inbox:count", { detail: count }));
}

async function look() {
  try {
    const answer = document.hidden ? null : await fetch(link.dataset.countUrl, { redirect: "manual" });
    if (answer?.ok) show((await answer.json()).count);
  } catch {
    // The server is away, and the next look may find it again.
  }
  setTimeout(look, SECONDS * 1000);
}

if (link) setTimeout(look, SECONDS * 1000);
