// Returns the label that stands in for a checkbox or a radio button which is not drawn itself.
(box) => {
  if (!["checkbox", "radio"].includes(box.type)) return null;
  const isDrawn = (element) => {
    const { width, height, right } = element.getBoundingClientRect();
    const isShown = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    const isClipped = getComputedStyle(element).clip !== "auto";
    return isShown && !isClipped && width > 1 && height > 1 && right + scrollX > 0;
  };
  return isDrawn(box) ? null : ([...(box.labels ?? [])].find(isDrawn) ?? null);
}
