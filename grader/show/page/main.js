// Fills in each picture on the page.

const IMAGE_PIXELS = 290;

function imageFigure({ title, rows, columns, sampledColumns, pixels }) {
  const greys = pixels.match(/../g).map((digits) => parseInt(digits, 16));
  const data = new ImageData(sampledColumns, greys.length / sampledColumns);
  greys.forEach((grey, at) => {
    data.data.set(Number.isNaN(grey) ? [220, 40, 40, 255] : [grey, grey, grey, 255], 4 * at);
  });
  const canvas = Object.assign(make("canvas.image"), { width: data.width, height: data.height });
  canvas.getContext("2d").putImageData(data, 0, 0);
  const scale = IMAGE_PIXELS / Math.max(rows, columns);
  canvas.style.width = `${columns * scale}px`;
  canvas.style.height = `${rows * scale}px`;
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", title);
  return make("figure", canvas, make("figcaption", `${title}, ${columns} × ${rows}`));
}

function imagesView({ images }) {
  if (!images.length) return null;
  return make("div.card", make("h3", "Your image"), make("div.figures", ...images.map(imageFigure)));
}

for (const script of document.querySelectorAll(".picture > script")) {
  const picture = readPicture(script);
  const views = [imagesView(picture), picture.map ? mapView(picture) : null, warpsView(picture)];
  if (script.parentElement.classList.contains("warps-first")) views.unshift(views.pop());
  script.after(...views.filter((view) => view !== null));
}
