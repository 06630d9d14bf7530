// Keeps the Inbox's count current, and says so when the server is out of reach or the session has ended.

const link = document.querySelector("[data-count-url]");
const state = { answers: true, socket: true, signedIn: true };
let timer = null;

function tell(news) {
  Object.assign(state, news);
  document.getElementById("signed-out").hidden = state.signedIn;
  document.getElementById("offline").hidden = !state.signedIn || (state.answers && state.socket);
}

function show(count) {
  const badge = link.querySelector(".count") ?? Object.assign(document.createElement("b"), { className: "count" });
  badge.textContent = count;
  if (count) link.append(badge);
  else badge.remove();
  document.dispatchEvent(new CustomEvent("inbox:count", { detail: count }));
}

async function look() {
  try {
    const answer = await fetch(link.dataset.countUrl, { redirect: "manual" });
    // A proxy answers for a server that is away with 502, 503 or 504.
    tell({ answers: answer.status < 502, signedIn: answer.type !== "opaqueredirect" });
    if (answer.ok) show((await answer.json()).count);
  } catch {
    tell({ answers: false });
  }
  lookIn(state.answers && !document.getElementById("inbox") ? 10 : 3);
}

// A hidden tab asks nothing.
function lookIn(seconds) {
  clearTimeout(timer);
  if (link && !document.hidden) timer = setTimeout(look, seconds * 1000);
}

document.addEventListener("visibilitychange", () => lookIn(0));
addEventListener("pagehide", () => clearTimeout(timer));

document.addEventListener("htmx:error", () => {
  tell({ answers: false });
  lookIn(3);
});
document.addEventListener("htmx:ws:close", (event) => {
  // A hidden tab lets go of its socket on purpose.
  if (event.detail.reason !== "closed" || document.hidden) return;
  tell({ socket: false });
  lookIn(1);
});
// Only the next look clears a failed request: an open socket says nothing about whether pages load.
document.addEventListener("htmx:ws:after:message:incoming", () => tell({ socket: true }));

lookIn(3);
