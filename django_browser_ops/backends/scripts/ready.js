// Resolves when the document is ready to be read, or when `patience` (milliseconds) is spent.
// With `glance`, it does not wait. The result is a DocumentState (page_activity.py), and `timings`
// comes from timings.py.
// Runs in an isolated world, where the page's own globals and policies do not reach.
async ({ patience, waitFor, glance, timings }) => {
  const LONGEST_NOTICE = 33; // Characters.
  const started = performance.now();
  const waited = () => performance.now() - started;
  const timing = () => performance.getEntriesByType("navigation")[0];
  const age = () => performance.now() - (timing()?.responseStart ?? 0);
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
  const isShown = (element) => Element.prototype.checkVisibility.call(element);

  const firstWords = () => {
    const texts = Document.prototype.createTreeWalker.call(document, document, NodeFilter.SHOW_TEXT);
    let words = "";
    while (words.length <= LONGEST_NOTICE && texts.nextNode()) {
      const { data, parentElement } = texts.currentNode;
      if (/\S/.test(data) && isShown(parentElement)) words += data.trim();
    }
    return words;
  };
  // A blank page shows at most a short notice, such as "Loading…", and no media or controls.
  const isBlank = () =>
    /^(.{0,30}(\.\.\.|…)|loading)?$/i.test(firstWords()) &&
    !everywhere("iframe, frame, img, video, canvas, input, :host > *").length;
  const isBusy = () => !dispatchEvent(new Event("browser-ops-busy", { cancelable: true }));
  const willRefresh = () =>
    [...all("meta[http-equiv=refresh i]")].some(
      ({ content }) => parseFloat(content) * 1000 <= timings.longestRefresh && /[;,]\s*\S/.test(content),
    );

  // A sandbox without scripts calls no callback, not even ours, but it still resolves promises.
  const scriptless = matchMedia("(scripting: none)").matches;
  const cell = scriptless && new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true });
  let wake = () => {};
  const nextTurn = (milliseconds) =>
    scriptless
      ? Atomics.waitAsync(new Int32Array(cell.buffer), 0, 0, Math.min(milliseconds, 10)).value
      : new Promise((resolve) => setTimeout((wake = resolve), milliseconds));
  // Pages that wait long are looked at less often.
  const interval = () => Math.min(4 + waited() / 50, 100);

  const isParsing = () => document.readyState === "loading";
  const hasArrived = () => timing()?.responseEnd !== 0;
  const parse = async () => {
    addEventListener("readystatechange", () => wake(), { capture: true, once: true });
    while (isParsing() && (waited() < patience || isBlank())) {
      await nextTurn(50);
    }
  };

  let grew = false;
  const observer = new MutationObserver((records) => {
    grew ||= records.some(({ addedNodes }) => [...addedNodes].some((node) => node.tagName));
    if (waitFor) wake();
  });
  // Waits for two quiet turns in a row. Resolves to whether time ran out on a busy page.
  const settle = async (isDone) => {
    let lastBusy = 0;
    let working = false;
    const isActive = all("script, [onload], [onerror], meta[http-equiv=refresh i]").length;
    let quietTurns = (isActive || isBusy()) && !isParsing() ? 0 : Infinity;
    while (quietTurns < 2 && waited() < patience && !isDone()) {
      await nextTurn(quietTurns ? 1 : interval());
      const busy = isBusy() || willRefresh();
      if (busy) lastBusy = waited();
      const growing = grew && waited() - lastBusy < timings.growth;
      const awaited = () => !scriptless && age() < timings.blankPage && isBlank();
      working = busy || growing || awaited();
      quietTurns = working ? 0 : quietTurns + 1;
      grew = false;
    }
    const timedOut = quietTurns < 2 && waited() >= patience;
    return timedOut && (working || isBusy() || willRefresh()) && !isDone();
  };

  const state = (busy) => {
    const scripts = [...all("script[src]")];
    const sources = (test) => scripts.filter(test).map(({ src }) => src);
    const parsed = timing()?.domContentLoadedEventEnd > 0;
    return {
      url: location.href,
      asyncScripts: sources((script) => script.hasAttribute("async")),
      scriptsRun: sources((script) => parsed && !script.async),
      blank: isBlank(),
      busy,
      arrived: hasArrived(),
      // A script that reopens a parsed document, and never closes it, leaves it "loading".
      parsing: isParsing() && !timing()?.domInteractive,
    };
  };

  if (glance) return state(false);
  try {
    if (waitFor) all(waitFor);
  } catch {
    return { badSelector: true };
  }
  await parse();
  observer.observe(document, { childList: true, subtree: true });
  let busy;
  if (waitFor) {
    const matches = () => (all(waitFor).length ? [...all(waitFor)] : everywhere(waitFor));
    while (!matches().length) await nextTurn(interval());
    // A match that is still hidden may be the empty shell of what is awaited.
    busy = await settle(() => matches().some(isShown));
  } else {
    busy = await settle(() => false);
  }
  observer.disconnect();

  // Off-screen content is read too, so lazy frames must load now.
  for (const frame of all("iframe[loading=lazy i]")) if (isShown(frame)) frame.loading = "eager";

  return state(busy);
}
