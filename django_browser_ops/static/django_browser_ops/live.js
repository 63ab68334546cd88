// Keeps a page up to date. It changes only what differs, so that the focus, the selection, the
// messages and any open sections stay as they are. A page that can't be updated says so.
(() => {
  const PATIENCE_MS = 10_000;
  const TIMEOUT_MS = 60_000;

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

  const messages = document.currentScript.dataset;
  const content = () => document.getElementById("content-main");
  const note = Object.assign(document.createElement("p"), { className: "ops-note ops-doubtful ops-stale" });
  note.setAttribute("role", "alert");
  let updatedAt = new Date();

  // The next update enables the buttons again, as it mends any other attribute.
  const markStale = (message) => {
    const text = message.replace("{time}", updatedAt.toLocaleString(document.documentElement.lang));
    if (note.textContent !== text) note.textContent = text;
    if (!note.isConnected) content().prepend(note);
    for (const button of content().querySelectorAll("button, [type=submit]")) button.disabled = true;
  };

  // Returns whether another update is worth trying.
  const update = async () => {
    const overdue = setTimeout(markStale, PATIENCE_MS, messages.unreachable);
    try {
      const response = await fetch(location.href, { signal: AbortSignal.timeout(TIMEOUT_MS) });
      // The session has ended, or the record is gone.
      if (response.redirected || [401, 403, 404].includes(response.status)) {
        markStale(messages.stopped);
        return false;
      }
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      const fresh = page.querySelector("#content-main[data-refresh]");
      if (!response.ok || !fresh) throw new Error("The answer is not this page.");
      note.remove();
      mend(content(), fresh);
      updatedAt = new Date();
    } catch {
      markStale(messages.unreachable);
    } finally {
      clearTimeout(overdue);
    }
    return true;
  };

  const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));
  const shown = () => new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  const keepUpdating = async () => {
    for (let seconds; (seconds = Number(content()?.dataset.refresh)); ) {
      await pause(seconds);
      if (document.hidden) await shown();
      if (!(await update())) return;
    }
  };
  keepUpdating();

  // The second click of a double click would send the form again.
  let sentAt = -Infinity;
  document.addEventListener("submit", (event) => {
    if (event.timeStamp - sentAt < 1000) event.preventDefault();
    else sentAt = event.timeStamp;
  });
})();
