// Keeps a dashboard page up to date, and sends its decisions. The server escapes all text in a panel's markup.
const [main, link, said] = ["main", "#link", "#said"].map((selector) => document.querySelector(selector));
const shown = new Map();
const route = (name) => `${location.pathname}/${name}${location.search}`;

const events = new EventSource(route("events"));
events.onerror = () => setLink("Not connected");
events.onmessage = ({ data }) => {
  const panels = JSON.parse(data);
  const order = (items) => items.map(({ id }) => id).join();
  if (order(panels) !== order([...main.children])) {
    shown.clear();
    main.replaceChildren(
      ...panels.map(({ id, wide }) =>
        Object.assign(document.createElement("section"), { id, className: wide ? "wide" : "" }),
      ),
    );
  }
  for (const { id, markup } of panels) {
    if (shown.get(id) !== markup) redraw(document.getElementById(id), markup);
    shown.set(id, markup);
  }
  setLink("Live");
};
events.addEventListener("closed", () => {
  events.close();
  setLink("Stopped");
});

main.addEventListener("submit", async (event) => {
  event.preventDefault();
  const reason = event.target.elements.reason.id;
  const body = JSON.stringify(Object.fromEntries(new FormData(event.target, event.submitter)));
  try {
    const response = await fetch(route("answer"), { method: "POST", body });
    const { message, error } = await response.json();
    say(error ? `${error.message} ${error.code === "REASON_NEEDED" ? "" : error.remedy}` : message, !error);
    // Focus leaves the buttons, so that a second key press cannot answer the next question unread.
    (error ? (document.getElementById(reason) ?? said) : said).focus();
  } catch {
    say("The answer was not taken. The dashboard has stopped, or the reason is too long.", false);
  }
});

/** What the reader has opened, scrolled, typed and focused outlasts an update. A new question has new ids. */
function redraw(section, markup) {
  const focused = document.activeElement.id;
  const states = [...section.querySelectorAll("[id]")].map(({ id, open, scrollTop, value }) => ({
    id,
    open,
    scrollTop,
    value,
  }));
  section.innerHTML = markup;
  for (const { id, open, scrollTop, value } of states) {
    const element = document.getElementById(id);
    if (!element) continue;
    if (open !== undefined) element.open = open;
    if (element.matches("textarea, select")) element.value = value;
    element.scrollTop = scrollTop;
    if (id === focused) element.focus({ preventScroll: true });
  }
}

function setLink(text) {
  link.textContent = text;
  link.classList.toggle("live", text === "Live");
}

function say(text, taken) {
  said.textContent = text;
  said.className = taken ? "good" : "bad";
}
