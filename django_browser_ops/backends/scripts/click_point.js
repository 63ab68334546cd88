// Returns the point in this window where a click hits the element, or null if it is covered.
// For a frame's element, `inner` is that point in the frame's own window.
(element, inner) => {
  const box = [...element.getClientRects()].find((rect) => rect.width && rect.height);
  if (!box) return null;
  const { paddingLeft, paddingTop } = getComputedStyle(element);
  const x = box.x + (inner ? element.clientLeft + parseFloat(paddingLeft) + inner.x : box.width / 2);
  const y = box.y + (inner ? element.clientTop + parseFloat(paddingTop) + inner.y : box.height / 2);
  const root = element.getRootNode();
  const top = root.elementFromPoint(x, y);
  // Slotted text is reported as its host.
  if (top && top === root.host && root.elementsFromPoint(x, y).includes(element)) return { x, y };
  const wanted = [element, ...(element.labels ?? [])];
  for (let node = top; node; node = node.assignedSlot ?? node.parentNode ?? node.host) {
    if (wanted.includes(node)) return { x, y };
  }
  return null;
}
