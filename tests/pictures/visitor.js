// Uses a report as its reader would, and replaces the page with what it saw.
"use strict";

const seen = [];
const note = (what, value) => seen.push(`${what}: ${value}`);

function visitMap(section) {
  const map = section.querySelector("canvas.map");
  const inspected = () => section.querySelector(".inspector").innerText.replace(/\s+/g, " ");
  note(`${section.id} opens on`, inspected());
  map.focus();
  for (const key of ["Home", "ArrowDown", "ArrowRight"])
    document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key }));
  note(`${section.id} by keyboard`, inspected());
  const { left, top } = map.getBoundingClientRect();
  const corner = { clientX: left + MAP_MARGIN + 2, clientY: top + MAP_TOP + 2 };
  map.dispatchEvent(new PointerEvent("pointermove", corner));
  note(`${section.id} by pointer`, inspected());
}

function visitWarps(section) {
  const menu = section.querySelector("select");
  for (const option of menu.options) {
    option.selected = true;
    menu.dispatchEvent(new Event("change"));
    const cost = section.querySelector(".request .badge").textContent;
    const boxes = section.querySelectorAll(".sector, .banks > div").length;
    note(`${section.id} ${option.text.replace(/^line \d+ /, "")}`, `${cost}; ${boxes} drawn`);
  }
}

for (const section of document.querySelectorAll("section")) {
  if (section.querySelector("canvas.map")) visitMap(section);
  if (section.querySelector("select")) visitWarps(section);
  note(`${section.id} images`, section.querySelectorAll("canvas.image").length);
  note(`${section.id} copies`, section.querySelectorAll(".upload, .download").length);
}
note("dead links", [...document.links].filter((a) => !document.getElementById(a.hash.slice(1))).length);
note("things to load", document.querySelectorAll("[src], link, img").length);
note("scrolls sideways", document.documentElement.scrollWidth > innerWidth);
note("title", document.title);
document.documentElement.replaceChildren(seen.join("\n"));
