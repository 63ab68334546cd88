// Paints an element black. Returns a function that undoes this, and that returns whether the mask
// stayed in place meanwhile.
(element) => {
  const MASK = {
    "transition": "none",
    "background": "black",
    "filter": "brightness(0)",
    // Text may overflow its box, where black letters would be legible.
    "-webkit-text-fill-color": "transparent",
    "-webkit-text-stroke-width": "0",
    "text-shadow": "none",
    "caret-color": "transparent",
  };
  const { style, isConnected } = element;
  const before = style.cssText;
  // Without a box nothing is filtered, and a PDF would keep the text.
  if (getComputedStyle(element).display === "contents") MASK.visibility = "hidden";
  for (const [name, value] of Object.entries(MASK)) style.setProperty(name, value, "important");
  return () => {
    const held = element.isConnected === isConnected && style.filter === MASK.filter;
    // Restore the style with transitions still off, so that the text is back at once.
    style.cssText = `${before}; transition: none !important`;
    getComputedStyle(element).color;
    style.cssText = before;
    return held;
  };
}
