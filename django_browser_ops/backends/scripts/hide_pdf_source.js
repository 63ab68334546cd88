// A PDF that is labelled as HTML is parsed as a page, and laying out its bytes takes many seconds a
// megabyte. This keeps only its first line, by which the snapshot is recognised as a PDF's.
() => {
  const observer = new MutationObserver(() => {
    const first = document.body?.firstChild;
    if (!first) return;
    observer.disconnect();
    const header = first instanceof Text && /^\s*%PDF-\d/.exec(first.data);
    // The parser goes on filling the old body, which is no longer drawn.
    if (header) document.body.replaceWith(Object.assign(document.createElement("body"), { textContent: header[0] }));
  });
  if (window === top) observer.observe(document, { childList: true, subtree: true });
}
