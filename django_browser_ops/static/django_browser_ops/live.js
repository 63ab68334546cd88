// Keeps a page up to date. It changes only what differs, so that the focus, the selection, the
// messages and any open sections stay as they are.
(() => {
  const mend = (old, fresh) => {
    if (old.nodeName !== fresh.nodeName || old.id !== fresh.id) return old.replaceWith(fresh);
    if (old.nodeType !== Node.ELEMENT_NODE) {
      if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
      return;
    }
    for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const value = fresh.getAttribute(name);
      if (name === "open" || value === old.getAttribute(name)) continue;
      value === null ? old.removeAttribute(name) : old.setAttribute(name, value);
    }
    mendChildren(old, fresh);
  };

  // A button is never turned into another one, which a key press could then hit by mistake.
  const kindOf = (node) => [node.nodeName, node.id, node.className, node.action].join(" ");
  const mendChildren = (old, fresh) => {
    const unused = [...old.childNodes];
    let previous = null;
    for (const child of [...fresh.childNodes]) {
      const isText = child.nodeType !== Node.ELEMENT_NODE;
      const at = unused.findIndex((node, index) => kindOf(node) === kindOf(child) && !(isText && index));
      const passed = unused.splice(0, at + 1);
      const twin = passed.pop();
      for (const node of passed) node.remove();
      if (twin) mend(twin, child);
      else previous ? previous.after(child) : old.prepend(child);
      previous = twin ?? child;
    }
    for (const node of unused) node.remove();
  };

  const update = async () => {
    const response = await fetch(location.href).catch(() => null);
    // The session has ended, or the record is gone.
    if (response && (response.redirected || [403, 404].includes(response.status))) {
      const note = document.createElement("p");
      note.className = "ops-note ops-doubtful";
      note.textContent = "This page has stopped updating. Reload it.";
      return document.getElementById("content-main").prepend(note);
    }
    if (response?.ok) {
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      mend(document.getElementById("content-main"), page.getElementById("content-main"));
    }
    schedule();
  };
  const schedule = () => {
    const seconds = Number(document.getElementById("content-main")?.dataset.refresh);
    if (seconds) setTimeout(() => (document.hidden ? schedule() : update()), seconds * 1000);
  };
  schedule();

  // The second click of a double click would send the form again.
  let sentAt = -Infinity;
  document.addEventListener("submit", (event) => {
    if (event.timeStamp - sentAt < 1000) event.preventDefault();
    else sentAt = event.timeStamp;
  });
})();
