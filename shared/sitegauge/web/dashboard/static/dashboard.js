// Comforts only: every page works without this.

// A form that takes seconds says so, and is sent only once.
for (const form of document.querySelectorAll("form[data-busy]")) {
  const button = form.querySelector("button");
  const label = button.textContent;
  form.addEventListener("submit", (event) => {
    // Only the Navigation API tells that the visitor pressed Stop. Without it, the form may always be sent again.
    if (form.ariaBusy && window.navigation) event.preventDefault();
    form.ariaBusy = "true";
    button.textContent = form.dataset.busy;
  });
  const reset = () => {
    form.ariaBusy = null;
    button.textContent = label;
  };
  addEventListener("pageshow", reset); // the Back button restores a page as it was left
  window.navigation?.addEventListener("navigateerror", reset);
}

for (const slider of document.querySelectorAll(".comparison input")) {
  slider.addEventListener("input", () => slider.parentElement.style.setProperty("--split", `${slider.value}%`));
}

// While a dialog is open, Tab stays inside it.
addEventListener("keydown", (event) => {
  const stops = [...document.querySelectorAll(".dialog:popover-open :is(button, input)")];
  if (event.key !== "Tab" || !stops.length) return;
  event.preventDefault();
  stops.at((stops.indexOf(document.activeElement) + (event.shiftKey ? -1 : 1)) % stops.length).focus();
});

// A chart's caption reads out the day under the pointer or the focus, and the arrow keys move from day to day.
// A day is far narrower than a finger. So a tap only chooses one, and the buttons below correct and open it.
for (const chart of document.querySelectorAll(".trend")) {
  const [day, figure] = chart.querySelectorAll("time, b");
  const opened = [day.textContent, figure.textContent];
  const points = [...chart.querySelectorAll("svg a")];
  const stepper = chart.querySelector(".stepper");
  let chosen, pointer;
  const read = (point) => ([day.textContent, figure.textContent] = (point ?? chosen)?.ariaLabel.split(/ \d+: /) ?? opened);
  const choose = (point) => {
    chosen?.classList.remove("chosen");
    chosen = point ?? chosen;
    chosen.classList.add("chosen");
    Object.assign(stepper.querySelector("a"), { href: chosen.getAttribute("href"), textContent: `Open ${read(chosen)[0]}` });
    stepper.hidden = false;
  };
  chart.addEventListener("pointerdown", (event) => (pointer = event.pointerType));
  chart.addEventListener("click", ({ target }) => {
    const step = target.closest("[data-step]")?.dataset.step;
    if (step) choose(points[points.indexOf(chosen) + Number(step)]);
  });
  chart.querySelector("svg").addEventListener("click", (event) => {
    if (pointer !== "touch" || !event.target.closest("a")) return;
    event.preventDefault();
    choose(event.target.closest("a"));
  });
  for (const type of ["pointerover", "focusin"]) chart.addEventListener(type, (event) => read(event.target.closest("svg a")));
  for (const type of ["pointerleave", "focusout"]) chart.addEventListener(type, () => read(null));
  chart.addEventListener("keydown", (event) => {
    pointer = null;
    const at = points.indexOf(event.target);
    const next = points[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: points.length - 1 }[event.key]];
    if (at < 0 || !next || event.altKey || event.metaKey) return;
    event.preventDefault();
    event.target.tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
  });
}

// A link among the trends names its chart, so that the next page opens there. A script can keep the exact place.
document.getElementById("trends")?.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (event.defaultPrevented || !link || event.ctrlKey || event.metaKey) return;
  const part = link.closest("[id]");
  sessionStorage.place = JSON.stringify([part.id, part.getBoundingClientRect().top]);
  link.setAttribute("href", link.getAttribute("href").split("#")[0]);
});
if (sessionStorage.place) {
  const [id, top] = JSON.parse(sessionStorage.place);
  scrollBy(0, (document.getElementById(id)?.getBoundingClientRect().top ?? top) - top);
  delete sessionStorage.place;
}

// The link check's results take the place of its progress bar.
async function follow(section) {
  const status = section.querySelector("[role=status]");
  // The page's own address may hold the token, and `fetch` refuses an address that does.
  const address = new URL(section.dataset.poll, location.origin);
  for (let pause = 200; ; pause = Math.min(pause * 1.5, 2000)) {
    await new Promise((resume) => setTimeout(resume, pause));
    const text = await fetch(address).then((answer) => answer.text()).catch(() => null);
    if (text === null) {
      status.textContent = "The server does not answer. Is sitegauge serve still running?";
      continue;
    }
    const page = new DOMParser().parseFromString(text, "text/html");
    const latest = page.getElementById(section.id);
    status.textContent = latest?.querySelector("[role=status]").textContent ?? "The check failed";
    if (!latest?.dataset.poll) return section.lastElementChild.replaceWith(latest?.lastElementChild ?? page.querySelector("main p") ?? "");
  }
}
document.querySelectorAll("[data-poll]").forEach(follow);
