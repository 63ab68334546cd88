// Resolves when the document is ready to be read, or when `patience` (milliseconds) is spent.
// Runs in an isolated world, where the page's own globals and policies do not reach.
async ({ patience, waitFor }) => {
  const LONGEST_REFRESH = 3; // Seconds. A later refresh leaves a page that is meant to be read.
  const GROWTH_PATIENCE = 400;
  const BLANK_PATIENCE = 2000;
  const started = performance.now();
  const waited = () => performance.now() - started;
  const all = (css, root = document) =>
    (root === document ? Document : DocumentFragment).prototype.querySelectorAll.call(root, css);
  const everywhere = (css) => {
    const roots = [document];
    for (const root of roots) {
      for (const { shadowRoot } of all("*", root)) {
        if (shadowRoot instanceof ShadowRoot) roots.push(shadowRoot);
      }
    }
    return roots.flatMap((root) => [...all(css, root)]);
  };

  // Nothing but a short notice, such as "Loading…", and nothing that could hold more.
  const isBlank = () =>
    /^(.{0,30}(\.\.\.|…)|loading)?$/i.test(document.body?.innerText.trim() ?? "") &&
    !everywhere("iframe, frame, img, video, canvas, input, :host > *").length;
  const isBusy = () => !dispatchEvent(new Event("browser-ops-busy", { cancelable: true }));
  const willRefresh = () =>
    [...all("meta[http-equiv=refresh i]")].some(
      ({ content }) => parseFloat(content) <= LONGEST_REFRESH && /[;,]\s*\S/.test(content),
    );

  let wake = () => {};
  let grew = false;
  const observer = new MutationObserver((records) => {
    grew ||= records.some(({ addedNodes }) => [...addedNodes].some((node) => node.tagName));
    if (waitFor) wake();
  });
  observer.observe(document, { childList: true, subtree: true });
  document.addEventListener("DOMContentLoaded", () => wake());
  const nextTurn = (milliseconds) =>
    new Promise((resolve) => {
      wake = resolve;
      setTimeout(resolve, milliseconds);
    });
  // Pages that wait long are looked at less often.
  const interval = () => Math.min(4 + waited() / 50, 100);

  const parse = async () => {
    while (document.readyState === "loading" && (waited() < patience || isBlank())) {
      await nextTurn(50);
    }
  };

  const settle = async (isDone) => {
    let lastBusy = 0;
    let quietTurns = all("script, body[onload], meta[http-equiv=refresh i]").length ? 0 : Infinity;
    while (quietTurns < 2 && waited() < patience && !isDone()) {
      await nextTurn(quietTurns ? 1 : interval());
      if (isBusy() || willRefresh()) lastBusy = waited();
      const growing = grew && waited() - lastBusy < GROWTH_PATIENCE;
      const awaited = () => waited() < BLANK_PATIENCE && isBlank();
      quietTurns = waited() - lastBusy < 1 || growing || awaited() ? 0 : quietTurns + 1;
      grew = false;
    }
  };

  try {
    if (waitFor) all(waitFor);
  } catch {
    return { badSelector: true };
  }
  await parse();
  if (waitFor) {
    const matches = () => (all(waitFor).length ? [...all(waitFor)] : everywhere(waitFor));
    const isShown = () => matches().some((element) => element.checkVisibility());
    while (!matches().length) await nextTurn(interval());
    // A match that is still hidden may be the empty shell of what is awaited.
    await settle(isShown);
  } else {
    await settle(() => false);
  }
  observer.disconnect();
  return {
    optionalScripts: [...all("script[async][src]")].map(({ src }) => src),
    complete: performance.getEntriesByType("navigation")[0]?.responseEnd !== 0,
  };
}
