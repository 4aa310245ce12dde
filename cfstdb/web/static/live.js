// On any change, fetch the page for the form's values and swap in its live parts.
// One request is under way at a time, and the last change always gets its answer.
const form = document.querySelector("form");
let busy = false;

const address = () => `?${new URLSearchParams(new FormData(form))}`;

async function refresh() {
  if (busy) return;
  busy = true;
  const asked = address();
  const result = document.getElementById("result");
  result.ariaBusy = "true";
  try {
    const response = await fetch(asked);
    if (!response.ok) throw new Error(response.statusText);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (asked === address()) show(page, asked);
    else queueMicrotask(refresh);
  } catch (error) {
    // An old answer must not stand beside new values.
    result.textContent = `No answer (${error.message}). Is cfstdb serve still running?`;
  }
  busy = false;
  result.ariaBusy = "false";
}

function show(page, asked) {
  for (const part of page.querySelectorAll("[data-live]")) {
    const shown = document.getElementById(part.id);
    const chosen = part.value;
    shown.replaceChildren(...part.childNodes);
    if (part.matches("select")) shown.value = chosen;
  }
  for (const control of page.querySelectorAll(".control")) {
    document.getElementById(control.id).hidden = control.hidden;
  }
  for (const input of page.querySelectorAll(".control > input[id]")) {
    document.getElementById(input.id).placeholder = input.placeholder;
  }
  history.replaceState(null, "", asked);
  remember();
}

// The menu leads back to each page as it was left.
function remember() {
  sessionStorage.setItem(location.pathname, location.search);
  for (const link of document.querySelectorAll("nav a")) {
    link.search = sessionStorage.getItem(link.pathname) ?? "";
  }
}

addEventListener("pageshow", remember);
// On Back a browser may show the page as it was left, though the data have changed since.
addEventListener("pageshow", (event) => event.persisted && location.reload());
form?.addEventListener("input", (event) => {
  // A factor belongs to the code that it was typed for.
  if (event.target.name === "code") {
    for (const factor of form.querySelectorAll("#factors :is(input, select)")) factor.value = "";
  }
  refresh();
});
form?.addEventListener("submit", (event) => event.preventDefault());
