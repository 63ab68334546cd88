// Returns whether the element is one evenly padded box. Stagehand clicks the centre of the content
// box without checking it, and only then is that the point which click_point.js found uncovered.
(element) => {
  const style = getComputedStyle(element);
  const isEven = style.paddingLeft === style.paddingRight && style.paddingTop === style.paddingBottom;
  return isEven && element.getClientRects().length === 1;
}
