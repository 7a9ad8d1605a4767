// Pieces of the views that start from a box or a picture.

import { h } from "./dom.js";

export function fileButton(label, onFile) {
  const input = h("input", { type: "file", hidden: true });
  input.onchange = () => {
    onFile(input.files[0]);
    input.value = "";
  };
  return h("span", h("button", { onclick: () => input.click() }, label), input);
}

export function invitation(title, text, ...more) {
  return h(".stack.invitation", h("h2", title), h("p", text), ...more);
}

export function nothing(title, text) {
  return h(".stack.nothing", h("h2", title), text && h("p.quiet", text));
}
