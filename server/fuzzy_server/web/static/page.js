// Comforts only: every page works without this.
"use strict";

document.addEventListener("submit", (event) => {
  const button = event.target.querySelector("button");
  if (!event.target.dataset.busy || button.dataset.label) return;
  button.dataset.label = button.textContent;
  button.textContent = event.target.dataset.busy;
  document.body.setAttribute("aria-busy", "true");
});

// The Back button can bring a page back as it was left.
window.addEventListener("pageshow", () => {
  document.body.removeAttribute("aria-busy");
  for (const button of document.querySelectorAll("button[data-label]")) {
    button.textContent = button.dataset.label;
    delete button.dataset.label;
  }
});

document.addEventListener("keydown", (event) => {
  const box = document.getElementById("q");
  if (box && event.key === "/" && !event.target.matches("input, textarea")) {
    event.preventDefault();
    box.focus();
  } else if (event.target === box && event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    box.form.requestSubmit();
  }
});

// A tab runs the search in its own way, so it must follow the Private box at once.
document.querySelector("input[type=checkbox][name=private]")?.addEventListener("change", (event) => {
  for (const tab of document.querySelectorAll(".tabs a")) {
    const address = new URL(tab.href);
    if (event.target.checked) address.searchParams.set("private", "1");
    else address.searchParams.delete("private");
    tab.href = address;
  }
});

for (const time of document.querySelectorAll("time")) {
  time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

async function refresh() {
  const live = document.querySelector("#live[data-refresh]");
  if (!live) return document.getElementById("stop")?.remove();
  await new Promise((resolve) => setTimeout(resolve, 700));
  try {
    const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
    const fresh = page.getElementById("live");
    if (!fresh) return location.reload();
    live.replaceWith(fresh);
  } catch {
    live.querySelector(".badge").textContent = "no connection";
  }
  refresh();
}
refresh();
