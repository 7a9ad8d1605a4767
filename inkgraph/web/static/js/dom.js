// Building the page. Strings only ever become text nodes or attributes, so no name can become markup.

export const $ = (id) => document.getElementById(id);

/** h("button.primary", {onclick, title}, "Save"). Children that are null or false are left out. */
export function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  const properties = parts[0]?.constructor === Object ? parts.shift() : {};
  return fill(Object.assign(element, properties), ...parts);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter((child) => child != null && child !== false));
  return element;
}

/** One button for each of `choices`, which maps values to labels. */
export function segments(choices, chosen, choose) {
  return Object.entries(choices).map(([value, label]) =>
    h("button", { ariaPressed: value === chosen, onclick: () => choose(value) }, label),
  );
}

/** A table row that works as a link. */
export function linkRow(open, ...cells) {
  return h(
    "tr",
    { tabIndex: 0, onclick: open, onkeydown: (event) => event.key === "Enter" && open() },
    ...cells,
  );
}

export function toast(message) {
  const note = $("toasts").appendChild(h("p", message));
  setTimeout(() => note.remove(), 7000);
}

/** Show a modal dialog, which removes itself when it is closed. */
export function dialog(...children) {
  const shown = h("dialog", { onclose: () => shown.remove() }, h(".stack", ...children));
  document.body.appendChild(shown).showModal();
  return shown;
}

/** Cover the workbench with an explanation. */
export function screen(title, ...children) {
  fill($("screen"), h(".stack", h("h1", title), ...children)).hidden = false;
}

/** Where a pointer is in an element, from 0 to 1 each way. */
export function within(element, event) {
  const { left, top, width, height } = element.getBoundingClientRect();
  const clamp = (share) => Math.min(Math.max(share, 0), 1);
  return [clamp((event.clientX - left) / width), clamp((event.clientY - top) / height)];
}

export const number = (value) => value.toLocaleString("en");
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
