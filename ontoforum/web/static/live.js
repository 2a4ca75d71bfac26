// Keeps progress and figures up to date in place, so that typed text and the keyboard's focus stay where they are.
const EVERY = 1000;
const PASSING = "[data-running], [data-live] .old";

async function refresh() {
  try {
    const answer = await fetch(location.href);
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
    const hasEnded = document.querySelector("[data-running]") && !fresh.querySelector("[data-running]");
    if (hasEnded) return location.reload();
    for (const old of document.querySelectorAll("[data-live]")) {
      const now = fresh.getElementById(old.id);
      if (now && !old.isEqualNode(now)) old.replaceWith(now);
    }
  } catch {
    const state = document.querySelector("[data-running] .state");
    if (state) state.textContent = "The server does not answer.";
  }
  if (document.querySelector(PASSING)) setTimeout(refresh, EVERY);
}

if (document.querySelector(PASSING)) setTimeout(refresh, EVERY);
