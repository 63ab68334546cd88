// A PDF or an office file that is labelled as HTML is parsed as a page, and laying out its bytes
// takes many seconds a megabyte. This leaves only a mark, by which the snapshot is recognised.
() => {
  // The last is a compound file's signature, of which only two bytes survive every encoding.
  const signature = /^\s*(%PDF-\d|PK\x03\x04|[^\0-\x7f]{1,2}\x11[^\0-\x7f]{1,3}\x1a)/;
  const observer = new MutationObserver(() => {
    const first = document.body?.firstChild;
    if (!first) return;
    observer.disconnect();
    if (!(first instanceof Text && signature.test(first.data))) return;
    // The parser goes on filling the old body, which is no longer drawn.
    document.body.replaceWith(Object.assign(document.createElement("body"), { textContent: "%FILE-SOURCE%" }));
  });
  if (window === top) observer.observe(document, { childList: true, subtree: true });
}
