// A button that has sent its form shows that it waits, and an error page's leads back to what was typed.

addEventListener("submit", ({ submitter, defaultPrevented }) => {
  // A download leaves the page in place, so nothing would end the wait.
  if (submitter && !defaultPrevented && !("download" in submitter.dataset)) submitter.ariaBusy = "true";
});

addEventListener("pageshow", () => {
  for (const button of document.querySelectorAll("button[aria-busy]")) button.ariaBusy = null;
});

for (const button of document.querySelectorAll("[data-back]")) {
  button.hidden = history.length < 2;
  button.addEventListener("click", () => history.back());
}
