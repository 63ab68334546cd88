// Runs in the page's own world, after activity.js, in sessions that act. It keeps count of the
// timers and requests that the page's load or a step has set off. settling.py asks for the count.
//
// activity.js may miss work in order to read sooner. This script waits longer, and follows what
// caused each timer and request: a chain of causes that repeats itself is a clock or a poll.
//
// The arguments are milliseconds, from timings.py.
({ longestDebounce, repeatingWork, quietText }) => {
  const HANDOVER = 50; // What begins this soon after a cause, as after an `await`, is its effect.
  const REPEATS = 2;
  const { apply } = Reflect;
  const now = performance.now.bind(performance);
  const then = Function.prototype.call.bind(Promise.prototype.then);
  const sourceOf = Function.prototype.call.bind(Function.prototype.toString);
  const listen = Function.prototype.call.bind(EventTarget.prototype.addEventListener);
  const wrap = (owner, name, wrapper) => {
    if (owner[name]) owner[name] = new Proxy(owner[name], { __proto__: null, apply: wrapper });
  };

  // A cause counts, by key, the timers and requests that led to it.
  const ENDLESS = { __proto__: null };
  const newCause = (byStep) => ({ __proto__: null, began: now(), waited: 0, byStep });
  let [running, latest, latestAt, endlessAt] = [null, null, -Infinity, -Infinity];
  const woken = (cause) => (cause === ENDLESS ? (endlessAt = now()) : ((latest = cause), (latestAt = now())));
  const uncaused = { __proto__: null };
  const causeOf = (key) => {
    if (running) return running;
    if (now() - latestAt < HANDOVER) return latest;
    if (now() - endlessAt < HANDOVER && uncaused[key]) return ENDLESS;
    // A script has just loaded, or a message has come.
    return (uncaused[key] = (uncaused[key] ?? 0) + 1) > REPEATS ? ENDLESS : newCause(false);
  };
  const effectOf = (cause, key, delay = 0) => ({
    __proto__: cause,
    [key]: (cause[key] ?? 0) + 1,
    waited: cause.waited + Math.max(delay, 10),
  });
  for (const type of ["input", "change", "focusout", "click", "keydown", "keyup", "submit"]) {
    listen(window, type, () => running || woken(newCause(true)), true);
  }
  listen(window, "browser-ops-typing", () => woken(newCause(true)));

  // Timers.
  const timers = new Map();
  const timerEffect = (callback, delay, isInterval) => {
    const key = `timer ${Math.round(delay / 100)} ${sourceOf(callback)}`;
    const cause = causeOf(key);
    if (cause === ENDLESS || delay > longestDebounce) return ENDLESS;
    // Some libraries debounce with an interval, which they clear at its first tick.
    if (isInterval && !cause.byStep) return ENDLESS;
    if (cause[key] && now() + delay - cause.began > repeatingWork) return ENDLESS;
    return cause.waited + delay > longestDebounce + repeatingWork ? ENDLESS : effectOf(cause, key, delay);
  };
  const schedule = (isInterval) => (native, self, args) => {
    const callback = args[0];
    if (typeof callback !== "function") return apply(native, self, args);
    let effect = timerEffect(callback, +args[1] || 0, isInterval);
    args[0] = function (...given) {
      running = isInterval ? ENDLESS : effect; // Unless it clears itself, it is a poll.
      effect = ENDLESS;
      try {
        return apply(callback, this, given);
      } finally {
        woken(running);
        running = null;
        timers.delete(handle);
      }
    };
    args[0][Symbol.for("browser-ops-callback")] = callback; // For activity.js.
    const handle = apply(native, self, args);
    if (effect !== ENDLESS) timers.set(handle, true);
    return handle;
  };
  wrap(window, "setTimeout", schedule(false));
  wrap(window, "setInterval", schedule(true));
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(window, name, (native, self, args) => {
      timers.delete(args[0]);
      // An interval that ends itself was waiting to do something once.
      if (name === "clearInterval" && running === ENDLESS) running = newCause(false);
      return apply(native, self, args);
    });
  }

  // Requests. Each returns the function that notes its end.
  const requests = new Map();
  const begin = (url) => {
    const key = `request ${url}`.replace(/\?.*/, "");
    const cause = causeOf(key);
    if (cause === ENDLESS || (cause[key] >= REPEATS && now() - cause.began > repeatingWork)) {
      // It is a poll, so its earlier requests that no step made are not waited for either.
      requests.forEach((made, request) => made.key === key && !made.byStep && requests.delete(request));
      return () => woken(ENDLESS);
    }
    const request = {};
    requests.set(request, { key, byStep: cause.byStep });
    return () => (requests.delete(request), woken(effectOf(cause, key)));
  };
  const until = (promise, ended) => (then(promise, ended, ended), promise);
  wrap(window, "fetch", (native, self, args) => {
    const promise = apply(native, self, args);
    // The page cannot read the answer to such a request.
    return args[1]?.mode === "no-cors" ? promise : until(promise, begin(args[0]?.url ?? args[0]));
  });
  for (const name of ["arrayBuffer", "blob", "bytes", "formData", "json", "text"]) {
    wrap(Response.prototype, name, (native, self, args) => until(apply(native, self, args), begin(`body ${self.url}`)));
  }
  const urls = new WeakMap();
  wrap(XMLHttpRequest.prototype, "open", (native, self, args) => {
    urls.get(self)?.ended?.(); // Opening it again drops its request without an event.
    const sent = { url: args[1] };
    urls.set(self, sent);
    // In the capture phase, so that the page's own listeners find their cause.
    listen(self, "readystatechange", () => self.readyState === 4 && sent.ended?.(), true);
    return apply(native, self, args);
  });
  wrap(XMLHttpRequest.prototype, "send", (native, self, args) => {
    const sent = urls.get(self);
    if (!sent || sent.ended || self.readyState !== 1) return apply(native, self, args);
    const ended = begin(sent.url);
    sent.ended = () => ((sent.ended = null), ended());
    try {
      return apply(native, self, args);
    } catch (error) {
      sent.ended?.();
      throw error;
    }
  });

  // Text. An element that has gone on changing for long is a ticker.
  let changedAt = -Infinity;
  const runs = new WeakMap();
  const observer = new MutationObserver((changes) => {
    const time = now();
    if (time - endlessAt < HANDOVER && endlessAt > latestAt) return;
    for (const { target } of changes) {
      const run = runs.get(target);
      const first = run && time - run.last < repeatingWork ? run.first : time;
      runs.set(target, { first, last: time });
      if (time - first < repeatingWork) changedAt = time;
    }
  });
  const observe = (root) => (observer.observe(root, { subtree: true, childList: true, characterData: true }), root);
  observe(document);
  wrap(Element.prototype, "attachShadow", (native, self, args) => observe(apply(native, self, args)));

  listen(window, "browser-ops-working", (event) => (requests.size > 0 || timers.size > 0) && event.preventDefault());
  listen(window, "browser-ops-changing", (event) => {
    if (now() - Math.max(changedAt, latestAt) < quietText) event.preventDefault();
  });
}
