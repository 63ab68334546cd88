// A Playwright selector engine for one part of our selectors: plain CSS, in hex so that Playwright
// does not parse it, matched in a document or in a host's shadow root without piercing further.
() => ({
  queryAll(root, hex) {
    const css = decodeURIComponent(hex.replace(/../g, "%$&"));
    const scope = root.nodeType === Node.DOCUMENT_NODE ? root : root.shadowRoot;
    const { querySelectorAll } = (scope === root ? Document : DocumentFragment).prototype;
    return scope ? [...querySelectorAll.call(scope, css)] : [];
  },
})
