// Waits up to `patience` milliseconds for images and fonts, which a screenshot or a PDF needs.
async ({ patience }) => {
  const images = [...Document.prototype.querySelectorAll.call(document, "img")];
  for (const image of images) if (image.loading === "lazy") image.loading = "eager";
  const loaded = Promise.allSettled([document.fonts.ready, ...images.map((image) => image.decode())]);
  await Promise.race([loaded, new Promise((resolve) => setTimeout(resolve, patience))]);
}
