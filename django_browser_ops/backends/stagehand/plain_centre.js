// Stagehand clicks the middle of the content box, unchecked. This says whether that is the point
// which was found uncovered: the element is one box, and evenly padded.
(element) => {
  const style = getComputedStyle(element);
  const isEven = style.paddingLeft === style.paddingRight && style.paddingTop === style.paddingBottom;
  return isEven && element.getClientRects().length === 1;
}
