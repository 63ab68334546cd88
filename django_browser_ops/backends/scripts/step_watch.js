// Listens while a click or a key is dispatched to `target`. Returns a function that stops listening
// and reports the fields that kept the browser from sending a form, and the downloads asked for.
(target, kind) => {
  window.dispatchEvent(new Event(`browser-ops-${kind}`)); // For activity.js.
  const stop = new AbortController();
  const options = { capture: true, signal: stop.signal };
  const invalid = new Map();
  const downloads = [];
  let submitted = false;

  const describe = (field) => {
    const label = field.labels?.[0]?.innerText.trim().split("\n")[0] || field.getAttribute("aria-label");
    const name = field.getAttribute("name") || field.id;
    const broken = [];
    for (const rule in field.validity) if (field.validity[rule]) broken.push(rule);
    return { label: label ?? "", name, rule: broken[0] ?? "", message: field.validationMessage };
  };
  const control = target.closest("button, input");
  const isSubmit = ["submit", "image"].includes(control?.type);
  const skipsValidation = control?.formNoValidate || control?.form?.noValidate === true;
  // These events do not leave a shadow root.
  const root = target.getRootNode();
  root.addEventListener("invalid", (event) => invalid.set(event.target, describe(event.target)), options);
  root.addEventListener("submit", () => (submitted = true), options);
  window.navigation?.addEventListener("navigate", ({ downloadRequest, destination }) => {
    if (typeof downloadRequest === "string") downloads.push({ name: downloadRequest, url: destination.url.slice(0, 2000) });
  }, options);

  return (pressedEnter) => {
    stop.abort();
    // A script's checkValidity() fires "invalid" too. Only a refusal moves the focus to the field.
    const refused = [...invalid.keys()].some((field) =>
      field === root.activeElement && field !== control && !target.closest("label")
        ? true
        : (isSubmit || pressedEnter) && !skipsValidation && field.form === control?.form,
    );
    return { invalid: refused && !submitted ? [...invalid.values()].slice(0, 10) : [], downloads };
  };
}
