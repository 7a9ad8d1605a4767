// Thumbnails of huge sheets are slow to make, and a browser has only six connections. So they are
// fetched two at a time and only while in sight, which leaves the rest to tiles and searches.

import { pageUrl } from "./archive.js";
import { h } from "./dom.js";

const AT_ONCE = 2;
const BLANK = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>";
const wanted = new Set();
let loading = 0;

const sight = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) wanted[isIntersecting ? "add" : "delete"](target);
  loadMore();
});

export function thumbnail(sheet) {
  const image = h("img", { alt: "", src: BLANK });
  image.dataset.src = pageUrl(sheet, "thumbnail");
  sight.observe(image);
  return image;
}

function loadMore() {
  for (const image of [...wanted].slice(0, AT_ONCE - loading)) {
    wanted.delete(image);
    sight.unobserve(image);
    loading += 1;
    image.src = image.dataset.src;
    image.onload = image.onerror = () => {
      loading -= 1;
      loadMore();
    };
  }
}
