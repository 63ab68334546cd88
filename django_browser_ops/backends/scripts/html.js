// Returns the document's HTML as it is now. Shadow roots are written as declarative templates.
({ maxChars }) => {
  // A form's controls and a document's images shadow their properties by name.
  const get = (type, name, node) => Object.getOwnPropertyDescriptor(type.prototype, name).get.call(node);
  const root = get(Document, "documentElement", document);
  if (!root) return "";

  const shadowRoots = [];
  for (const pending = [root]; pending.length; ) {
    for (const element of pending.pop().querySelectorAll("*")) {
      const shadow = get(Element, "shadowRoot", element);
      if (shadow) shadowRoots.push(shadow), pending.push(shadow);
    }
  }

  const doctype = get(Document, "doctype", document);
  const prologue = doctype ? new XMLSerializer().serializeToString(doctype) : "";
  const closing = `</${root.localName}>`;
  const opening = root.cloneNode(false).outerHTML.replace(closing, "");
  return (prologue + opening + root.getHTML({ shadowRoots }) + closing).slice(0, maxChars).toWellFormed();
}
