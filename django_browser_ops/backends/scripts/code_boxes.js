// Returns the row of boxes, one for each character of a code, that starts at `field`. If `field`
// is an ordinary one, the list is empty.
(field, length) => {
  const WIDEST_BOX = 90;
  const FEWEST_UNMARKED = 4;
  const isShown = (input) => input.getBoundingClientRect().width > 1;
  // Without a maxlength, only its size tells a box from a field.
  const isBox = (input) =>
    ["text", "tel", "number", "password"].includes(input.type) &&
    (input.maxLength === 1 || (length >= FEWEST_UNMARKED && input.offsetWidth <= WIDEST_BOX));
  if (length < 2 || !isBox(field)) return [];
  const inputs = [...(field.form ?? field.getRootNode()).querySelectorAll("input")].filter(isShown);
  const start = inputs.indexOf(field);
  const boxes = start < 0 ? [] : inputs.slice(start, start + length);
  return boxes.length === length && boxes.every(isBox) ? boxes : [];
}
