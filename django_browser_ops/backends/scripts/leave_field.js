// Takes the focus from a field, as a person does who moves on, so that its handlers run.
(field) => {
  window.dispatchEvent(new Event("browser-ops-typing")); // For activity.js and unfinished_work.js.
  // Choosing an option does not give its list the focus.
  if (field.localName === "select") field.focus({ preventScroll: true });
  field.getRootNode().activeElement?.blur();
}
