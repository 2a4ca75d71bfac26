// Keeps a crawl's page up to date in place, so that the keyboard's focus stays where it is.
const EVERY = 1000;

async function refresh() {
  try {
    const answer = await fetch(location.origin + location.pathname);
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
    if (!fresh.querySelector("#progress[data-running]")) return location.reload();
    for (const id of ["progress", "onward"]) {
      const [old, now] = [document.getElementById(id), fresh.getElementById(id)];
      if (!old.isEqualNode(now)) old.replaceWith(now);
    }
  } catch {
    document.querySelector(".state").textContent = "The server does not answer.";
  }
  setTimeout(refresh, EVERY);
}

setTimeout(refresh, EVERY);
