// Posts each action with the current state, and shows the HTML that comes back.

/**
 * @typedef {Record<string, unknown>} Action
 * @typedef {{state: unknown, spec: string, parts: Record<string, string>, failed: boolean}} Reply
 */

const POLL_MILLISECONDS = 400;

/** @type {unknown} */
let state = null;
/** Actions run in turn, so that each sees the state that the last one left. */
let queue = Promise.resolve(true);
let waiting = 0;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {Action} action
 * @returns {Promise<boolean>} whether it went well
 */
function act(action) {
  const isClick = action.do !== "poll";
  waiting += Number(isClick);
  document.body.ariaBusy = String(waiting > 0);
  queue = queue
    .then(() => post(action))
    .catch(complain)
    .finally(() => {
      waiting -= Number(isClick);
      document.body.ariaBusy = String(waiting > 0);
    });
  return queue;
}

/** @param {Action} action */
async function post(action) {
  const response = await fetch("act", { method: "POST", body: JSON.stringify({ state, action }) });
  if (!response.ok) throw new Error(await response.text());
  /** @type {Reply | null} */
  const reply = await response.json();
  if (reply) show(reply);
  return !reply?.failed;
}

/** @param {Error} error */
function complain(error) {
  const box = Object.assign(document.createElement("p"), { className: "box bad" });
  box.textContent = `No answer from ltlcheck: ${error.message}`;
  element("notice").replaceChildren(box);
  return false;
}

/** @param {Reply} reply */
function show(reply) {
  /** @param {Element | null} control */
  const identity = (control) => control?.ariaLabel ?? control?.getAttribute("data-action");
  const focused = identity(document.activeElement);
  state = reply.state;
  const hash = `#${encodeURIComponent(reply.spec)}`;
  if (location.hash !== hash) history.replaceState(null, "", hash);
  const parser = document.createElement("template");
  for (const [id, html] of Object.entries(reply.parts)) {
    parser.innerHTML = html; // The server has escaped all that users wrote.
    patch(element(id), parser.content);
  }
  filter();
  // Controls outlive a reply, so what was typed or chosen in them gives way to it.
  for (const control of document.querySelectorAll("input.cell, select option")) {
    if (control instanceof HTMLInputElement && control.value !== control.defaultValue)
      control.value = control.defaultValue;
    if (control instanceof HTMLOptionElement && control.defaultSelected && !control.selected)
      control.selected = true;
  }
  if (identity(document.activeElement) === focused) return;
  for (const control of document.querySelectorAll("[data-action]")) {
    if (control instanceof HTMLElement && identity(control) === focused)
      control.focus({ preventScroll: true });
  }
}

/**
 * Gives `shown` the children of `wanted`. Laying out anew is most of what a click would cost, so
 * only what differs is touched.
 * @param {Node} shown @param {Node} wanted
 */
function patch(shown, wanted) {
  const [olds, news] = [[...shown.childNodes], [...wanted.childNodes]];
  for (const old of olds.slice(news.length)) old.remove();
  for (const [at, next] of news.entries()) {
    const old = olds[at];
    if (!old) shown.appendChild(next);
    else if (old.isEqualNode(next)) continue;
    else if (old instanceof Element && next instanceof Element && old.tagName === next.tagName) {
      for (const name of old.getAttributeNames())
        if (!next.hasAttribute(name)) old.removeAttribute(name);
      for (const { name, value } of next.attributes)
        if (old.getAttribute(name) !== value) old.setAttribute(name, value);
      patch(old, next);
    } else old.replaceWith(next);
  }
}

function filter() {
  const wanted = /** @type {HTMLInputElement} */ (element("filter")).value
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  for (const row of element("waves").querySelectorAll("tbody tr:not(.part)")) {
    const name = row.querySelector("th")?.textContent?.toLowerCase() ?? "";
    row.toggleAttribute("hidden", wanted.length > 0 && !wanted.some((word) => name.includes(word)));
  }
}

/**
 * @param {HTMLElement} control
 * @returns {Action}
 */
const actionOf = (control) => JSON.parse(control.dataset.action ?? "{}");

document.addEventListener("click", ({ target }) => {
  const button = target instanceof Element && target.closest("button[data-action]");
  if (button instanceof HTMLElement) act(actionOf(button));
  if (target instanceof Element && target.matches(".link")) {
    const opener = [...document.querySelectorAll(".opener")].find(
      (it) => it.textContent === target.textContent,
    );
    opener?.scrollIntoView({ block: "center", behavior: "smooth" });
  }
});

document.addEventListener("change", ({ target }) => {
  const isControl = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
  if (isControl && target.dataset.action) act({ ...actionOf(target), value: target.value });
});

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  const fields = Object.fromEntries(new FormData(form, event.submitter));
  if (await act({ ...actionOf(form), ...fields })) form.reset();
});

element("filter").addEventListener("input", filter);

await act({ do: "load", value: decodeURIComponent(location.hash.slice(1)) });
for (;;) {
  await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  if (!document.hidden) await act({ do: "poll" });
}
