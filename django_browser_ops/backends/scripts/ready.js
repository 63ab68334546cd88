// Resolves when the document is ready to be read, or when `patience` (milliseconds) is spent.
// A page that has no content yet and is at work gets `unfilledPatience`, and `waitFor` gets
// `matchPatience`, or for ever if that is null. `loading` has the patterns of empty_pages.py.
// With `glance`, it does not wait. The result is a DocumentState (page_activity.py), and `timings`
// comes from timings.py.
// Runs in an isolated world, where the page's own globals and policies do not reach.
async ({ patience, unfilledPatience, waitFor, matchPatience, glance, timings, loading }) => {
  const LONGEST_NOTICE = 33; // Characters.
  const LITTLE_TEXT = 300; // Characters. With more, a spinner is only a part of the page.
  const [LARGEST_ICON, LARGEST_SPINNER] = [48, 200]; // Pixels.
  const LONG_TASK = 250; // Milliseconds by which a turn is late when a script has held it up.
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

  const NOTICE = new RegExp(`^(${loading.notice})$`, "i");
  const STAND_IN = new RegExp(loading.name, "i");
  const SURROUNDINGS =
    "nav, header, footer, aside, button, a[href^='#'], [role=navigation], [role=banner], [role=menubar]";
  const closest = (element, css) => Element.prototype.closest.call(element, css);
  const boxOf = (element) => Element.prototype.getBoundingClientRect.call(element);
  const isSeen = (element) =>
    Element.prototype.checkVisibility.call(element, { opacityProperty: true, visibilityProperty: true });
  const isStandIn = (element) => {
    const attribute = (name) => Element.prototype.getAttribute.call(element, name) ?? "";
    const names = ["id", "class", "data-testid", "alt", "aria-label", "src"].map(attribute);
    const isMeter = element.localName === "progress" || attribute("role") === "progressbar";
    if (attribute("aria-busy") === "true" || NOTICE.test(attribute("aria-label").slice(0, 99))) return true;
    if (element.localName === "img" && boxOf(element).width > LARGEST_SPINNER) return false;
    if (isMeter) return !attribute("value") && !attribute("aria-valuenow");
    // A class such as "loading" is often left on a wrapper that has long been filled.
    return STAND_IN.test(`${element.localName} ${names.join(" ").slice(0, 500)}`) &&
      String(element.textContent).trim().length <= LONGEST_NOTICE;
  };
  const isOnScreen = (element) => {
    const { top, bottom, width, height } = boxOf(element);
    return width > 0 && height > 0 && bottom > 0 && top < innerHeight && isSeen(element);
  };
  const showsStandIn = () => everywhere("body *, :host *").some((each) => isStandIn(each) && isOnScreen(each));
  const isSpinning = () =>
    Document.prototype.getAnimations.call(document).some(
      ({ effect }) => effect?.getTiming().iterations === Infinity && isOnScreen(effect.target),
    );
  const showsMedia = () =>
    everywhere("iframe, frame, img, svg, video, canvas, embed, object, input, textarea, select").some((element) => {
      const { width, height } = boxOf(element);
      const isMoving = element.getAnimations({ subtree: true }).length > 0;
      const isSmall = Math.max(width, height) <= (isMoving ? LARGEST_SPINNER : LARGEST_ICON);
      const isIcon = isSmall && /^(img|svg)$/.test(element.localName);
      return !isIcon && isSeen(element) && !isStandIn(element) && !closest(element, SURROUNDINGS);
    });
  // Counts the characters of content, and stops as soon as there are plenty.
  const measureText = (enough) => {
    const found = { body: 0, headings: 0, surroundings: 0, hasNotice: false };
    const roots = [document];
    for (const root of roots) {
      const nodes = Document.prototype.createTreeWalker.call(document, root, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
      while (found.body <= enough && nodes.nextNode()) {
        const node = nodes.currentNode;
        if (node.shadowRoot instanceof ShadowRoot) roots.push(node.shadowRoot);
        const text = node instanceof Text && node.data.trim();
        const parent = text && (node.parentElement ?? root.host);
        if (!parent || !isShown(parent)) continue;
        if (text.length < LITTLE_TEXT && NOTICE.test(text)) found.hasNotice ||= isOnScreen(parent);
        else if (closest(parent, "h1, h2, h3")) found.headings += text.length;
        else found[closest(parent, SURROUNDINGS) ? "surroundings" : "body"] += text.length;
      }
    }
    return found;
  };
  // "loading": little but a spinner, a skeleton or a notice. "blank": nothing.
  // "bare": only menus and icons. "shell": those and headings. "filled": anything else.
  const filling = () => {
    const { body, headings, hasNotice } = measureText(LITTLE_TEXT);
    if (body + headings > LITTLE_TEXT) return "filled";
    // Beside a sentence, on a page that awaits nothing, a spinner is an ornament.
    const isDone = body > LONGEST_NOTICE && document.readyState === "complete" && ask("inert");
    if (hasNotice || (!isDone && showsStandIn())) return "loading";
    if (isBlank()) return isSpinning() ? "loading" : "blank";
    if (body || showsMedia()) return "filled";
    if (isSpinning() && !headings) return "loading";
    return headings ? "shell" : "bare";
  };
  const saysLoading = () => measureText(Infinity).hasNotice || showsStandIn();

  const ask = (question) => !dispatchEvent(new Event(`browser-ops-${question}`, { cancelable: true }));
  const isBusy = () => ask("busy");
  const isScripted = () => all("script, [onload], [onerror], meta[http-equiv=refresh i]").length > 0;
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

  // Follows a page that opens without its content. `limit` is how long the page may take.
  // It outlives this call, since the worker calls again after each script that arrives.
  const feed = (globalThis.feed ??= { wasUnfilled: false, filledAt: -Infinity, heardAt: -Infinity });
  const content = { limit: patience, lastWork: 0 };
  // A page that is drawn from messages is not done while it shows a spinner, however much it has.
  const currentFilling = () => (feed.filledAt > -Infinity && saysLoading() ? "loading" : filling());
  const awaitsContent = (busy) => {
    const [now, fill, isListening] = [waited(), currentFilling(), ask("listening")];
    const isUnfilled = fill !== "filled" && fill !== "shell";
    if (ask("heard")) {
      feed.heardAt = performance.now();
      if (feed.wasUnfilled) feed.filledAt = feed.heardAt;
    }
    feed.wasUnfilled = fill !== "filled";
    if (!isUnfilled) {
      if (fill === "shell" && isListening && age() < timings.blankPage) return true;
      const since = (time) => performance.now() - time;
      return since(feed.heardAt) < timings.messageGap && since(feed.filledAt) < timings.messageRun;
    }
    // Until the load event, a script that has arrived may still be being compiled.
    const isAtWork = busy || isListening || (fill !== "bare" && document.readyState !== "complete");
    if (isAtWork) content.lastWork = now;
    // The content gets time to settle, however late it comes.
    content.limit = Math.max(patience, Math.min(unfilledPatience, content.lastWork + timings.messageRun));
    return isAtWork || fill === "loading" || (fill === "blank" && now - content.lastWork < timings.blankPage);
  };

  // Waits for two quiet turns in a row. Resolves to whether time ran out on a busy page.
  const settle = async (isDone) => {
    let lastBusy = 0;
    let working = false;
    let quietTurns = (isScripted() || isBusy()) && !isParsing() ? 0 : Infinity;
    const followsContent = unfilledPatience > 0 && !waitFor && !scriptless;
    if (followsContent && !quietTurns) awaitsContent(true);
    while (quietTurns < 2 && waited() < content.limit && !isDone()) {
      const asleep = waited();
      await nextTurn(quietTurns ? 1 : interval());
      const busy = isBusy() || willRefresh();
      if (busy) lastBusy = waited();
      const growing = grew && waited() - lastBusy < timings.growth;
      const awaited = () => !scriptless && age() < timings.blankPage && isBlank();
      const isComing = followsContent && awaitsContent(busy || waited() - asleep > LONG_TASK);
      working = busy || growing || isComing || awaited();
      quietTurns = working ? 0 : quietTurns + 1;
      grew = false;
    }
    const timedOut = quietTurns < 2 && waited() >= content.limit;
    return timedOut && (working || isBusy() || willRefresh()) && !isDone();
  };

  const state = (busy, matched = true) => {
    const fill = unfilledPatience > 0 || glance ? currentFilling() : "filled";
    const scripts = [...all("script[src]")];
    const sources = (test) => scripts.filter(test).map(({ src }) => src);
    const parsed = timing()?.domContentLoadedEventEnd > 0;
    return {
      url: location.href,
      asyncScripts: sources((script) => script.hasAttribute("async")),
      scriptsRun: sources((script) => parsed && !script.async),
      blank: isBlank() || fill === "loading" || fill === "bare",
      looksUnfinished: unfilledPatience > 0 && (busy ? fill !== "filled" || saysLoading() : fill === "loading" && isScripted()),
      matched,
      // A spinner alone keeps the wait going, though no script is at work.
      busy: busy && (fill !== "loading" || Boolean(waitFor) || isBusy()),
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
    while (!matches().length) {
      if (waited() >= (matchPatience ?? Infinity)) return observer.disconnect(), state(false, false);
      await nextTurn(interval());
    }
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
