// Runs in the page's own world before its scripts, and keeps count of the work that it has begun
// and that may still change what it shows. ready.js asks for the count through an event. A page
// that tampers with the count only changes how long it is waited for, and that wait has a limit.
//
// The page may overwrite any built-in. So what runs later uses only those saved here, and neither
// iterates nor reads from an object that has a prototype it could have changed.
//
// The arguments are milliseconds, from timings.py.
({ longestTimer, loadEvent, scriptRedirect, afterInput, renderSlice, socketHandshake }) => {
  const REPEATS = 3; // A timer that has come back this often is a clock or a poll.
  const MAX_SLICES = 200; // A page that posts more messages than this is not just rendering.
  const { Error, EventTarget, Proxy, setTimeout: later } = window;
  const { apply, construct, defineProperty } = Reflect;
  const method = (native) => Function.prototype.call.bind(native);
  const getter = (type, name) => method(Object.getOwnPropertyDescriptor(type.prototype, name).get);
  const then = method(Promise.prototype.then);
  const sourceOf = method(Function.prototype.toString);
  const includes = method(String.prototype.includes);
  const preventDefault = method(Event.prototype.preventDefault);
  const listen = method(EventTarget.prototype.addEventListener);
  const header = method(Headers.prototype.get);
  const [isOk, headersOf, bodyOf] = ["ok", "headers", "body"].map((name) => getter(Response, name));
  const table = () => ({ __proto__: null });
  const attempt = (bookkeeping) => {
    try {
      return bookkeeping();
    } catch {
      return undefined;
    }
  };
  const wrap = (owner, name, wrapper) => {
    if (owner[name]) owner[name] = new Proxy(owner[name], { __proto__: null, apply: wrapper });
  };

  // Work is counted by period. One begins with the document and another with each scroll, after
  // which a repeated timer or request counts again, and work that still hangs no longer does.
  const newPeriod = () => ({ pending: 0, slices: 0, rounds: table(), answered: table() });
  let period = newPeriod();
  let inBackground = false;
  for (const type of ["scroll", "reading"]) listen(window, `browser-ops-${type}`, () => (period = newPeriod()));

  // A timer is the page's own doing, and not a step's, if it was set before that step, or waits for
  // a pause in typing. request_causes.py finds this function's name in the stack of its requests.
  const SHORTEST_PAUSE = 200;
  let [step, isTyping] = [0, false];
  for (const type of ["click", "reading"]) listen(window, `browser-ops-${type}`, () => (step++, (isTyping = false)));
  listen(window, "browser-ops-typing", () => (step++, (isTyping = true)));
  const browserOpsInBackground = (callback, self, args) => apply(callback, self, args);
  let isOlderTimer = false;
  const marked = (callback, delay) => {
    const setIn = step;
    const awaitsPause = isTyping && delay >= SHORTEST_PAUSE;
    return function (...args) {
      isOlderTimer = setIn !== step;
      try {
        return (isOlderTimer || awaitsPause ? browserOpsInBackground : apply)(callback, this, args);
      } finally {
        isOlderTimer = false;
      }
    };
  };
  // The mark tells step_dialogs.py that the current step has not opened this dialog.
  wrap(window, "confirm", (native, self, args) => apply(native, self, isOlderTimer ? [`\u2063${args[0]}`] : args));

  // A page that has set no timer, opened no request or channel and met no error awaits nothing.
  let isInert = true;
  for (const type of ["error", "unhandledrejection"]) listen(window, type, () => (isInert = false), true);
  listen(window, "browser-ops-inert", (event) => isInert && preventDefault(event));

  // Counts one piece of work as pending, and returns the function that ends it.
  const hold = () => {
    let holder = period;
    holder.pending++;
    return () => {
      if (holder) holder.pending--;
      holder = null;
    };
  };
  const holdFor = (milliseconds) => later(hold(), milliseconds);
  const holdUntil = (promise) => {
    const release = hold();
    then(promise, release, release);
    return promise;
  };

  // Timers.
  const WRAPPED = Symbol.for("browser-ops-callback");
  const timers = table();
  const recurring = table();
  const running = (callback, background, done) =>
    function (...args) {
      inBackground = background;
      try {
        return apply(callback, this, args);
      } finally {
        inBackground = false;
        done?.();
      }
    };
  const recurs = ({ name }, delay, rounds) =>
    rounds >= REPEATS ||
    (name && rounds * delay >= longestTimer) ||
    (name && delay >= longestTimer / 2 && includes(new Error().stack, `at ${name} (`));
  const schedule = (kind) => (native, self, args) => {
    isInert = false;
    // unfinished_work.js may have wrapped the page's callback.
    const callback = (typeof args[0] === "function" && args[0][WRAPPED]) || args[0];
    const delay = (kind === "timer" && args.length > 1 && +args[1]) || 0;
    if (kind === "timer" && typeof callback === "function") args[0] = marked(args[0], delay);
    if (delay > longestTimer) return apply(native, self, args);
    if (typeof callback !== "function") {
      if (!recurring[callback]) holdFor(delay + 1);
      recurring[callback] = true;
      return apply(native, self, args);
    }
    const key = `${kind} ${delay} ${sourceOf(callback)}`;
    const { rounds } = period;
    const round = rounds[key] ?? 0;
    // Every `await sleep()` has the same source, so those count as recurring for one period only.
    const repeats = recurring[key] || attempt(() => recurs(callback, delay, round));
    if (repeats && !includes(key, "[native code]")) recurring[key] = true;
    const release = repeats || inBackground ? null : hold();
    args[0] = running(args[0], !release, () => {
      rounds[key] = round + 1;
      delete timers[id];
      release?.();
    });
    const handle = apply(native, self, args);
    const id = `${kind} ${handle}`;
    if (release) timers[id] = release;
    return handle;
  };
  const cancel = (kind) => (native, self, args) => {
    attempt(() => timers[`${kind} ${args[0]}`]?.());
    return apply(native, self, args);
  };
  wrap(window, "setTimeout", schedule("timer"));
  wrap(window, "requestAnimationFrame", schedule("frame"));
  wrap(window, "requestIdleCallback", schedule("idle"));
  wrap(window, "clearTimeout", cancel("timer"));
  wrap(window, "cancelAnimationFrame", cancel("frame"));
  wrap(window, "cancelIdleCallback", cancel("idle"));
  wrap(window, "setInterval", (native, self, args) => {
    isInert = false;
    if (typeof args[0] === "function") args[0] = running(marked(args[0], args.length > 1 && args[1]), true);
    return apply(native, self, args);
  });
  wrap(window, "clearInterval", (native, self, args) => {
    inBackground = false; // An interval that ends itself was waiting to do something once.
    return cancel("timer")(native, self, args);
  });

  // Frameworks render in slices, which they chain through a message channel.
  wrap(MessagePort.prototype, "postMessage", (native, self, args) => {
    if (!inBackground && period.slices++ < MAX_SLICES) holdFor(renderSlice);
    return apply(native, self, args);
  });

  // Channels bring content at any time or never, so they are no pending work. ready.js asks whether
  // one is open, and whether a message has come since it last asked.
  let [channels, hasHeard] = [0, false];
  const watchChannel = (name, endings, portOf = (channel) => channel) => {
    const opened = (channel) => {
      isInert = false;
      let isOpen = true;
      const close = () => {
        if (isOpen) channels--;
        isOpen = false;
      };
      channels++;
      listen(portOf(channel), "message", () => (hasHeard = true));
      for (let i = 0; i < endings.length; i++) listen(channel, endings[i], close);
      if (inBackground || channel.readyState !== 0) return;
      const release = hold();
      listen(channel, "open", release);
      listen(channel, "error", release);
      later(release, socketHandshake);
    };
    const wrapper = (native, args, target) => {
      const channel = construct(native, args, target);
      attempt(() => opened(channel));
      return channel;
    };
    if (!window[name]) return;
    window[name] = new Proxy(window[name], { __proto__: null, construct: wrapper });
    window[name].prototype.constructor = window[name];
  };
  watchChannel("WebSocket", ["close"]);
  watchChannel("EventSource", ["error"]);
  watchChannel("Worker", ["error"]);
  watchChannel("SharedWorker", ["error"], ({ port }) => port);
  listen(window, "browser-ops-listening", (event) => channels > 0 && preventDefault(event));
  listen(window, "browser-ops-heard", (event) => {
    if (hasHeard) preventDefault(event);
    hasHeard = false;
  });

  // Requests. One that repeats an answered one, time stamps and random numbers aside, is a poll.
  const requestKey = (url, body) =>
    attempt(() =>
      `${url} ${typeof body === "string" ? body : ""}`.replace(/\d{10,}|0\.\d{6,}/g, ""),
    );
  const isNewWork = (key) => !inBackground && !period.answered[key];

  // `onUse` calls back when the page asks for a promise's value, which a tracker never does.
  // `await` would skip `then` on a promise whose constructor is Promise itself.
  const lookalike = new Proxy(Promise, table());
  const shadow = (owner, name, value) =>
    defineProperty(owner, name, { __proto__: null, value, writable: true, configurable: true });
  const onUse = (promise, used) => {
    shadow(promise, "constructor", lookalike);
    shadow(promise, "then", (fulfilled, rejected) => {
      const next = then(promise, fulfilled, rejected);
      if (typeof fulfilled !== "function") return onUse(next, used);
      used();
      return next;
    });
    return promise;
  };
  const AWAITED = Symbol();
  const awaitBody = (response) => bodyOf(response) && shadow(bodyOf(response), AWAITED, true);
  wrap(window, "fetch", (native, self, args) => {
    isInert = false;
    const promise = apply(native, self, args);
    const options = args.length > 1 ? args[1] : null;
    const key = requestKey(args[0]?.url ?? args[0], options?.body);
    if (!isNewWork(key) || options?.keepalive || options?.mode === "no-cors") return promise;
    const { answered } = period;
    const noted = then(promise, (response) => {
      if (key && isOk(response)) answered[key] = true;
      const type = header(headersOf(response), "content-type") ?? "";
      if (includes(type, "event-stream")) channels++;
      else awaitBody(response);
      return response;
    });
    return onUse(noted, () => holdUntil(promise));
  });
  for (const name of ["arrayBuffer", "blob", "bytes", "formData", "json", "text"]) {
    wrap(Response.prototype, name, (native, self, args) => {
      const promise = apply(native, self, args);
      return attempt(() => bodyOf(self)[AWAITED]) ? holdUntil(promise) : promise;
    });
  }
  wrap(Response.prototype, "clone", (native, self, args) => {
    const awaited = bodyOf(self)?.[AWAITED];
    const copy = apply(native, self, args);
    if (awaited) awaitBody(self) && awaitBody(copy);
    return copy;
  });
  const awaitResult = (native, self, args) => holdUntil(apply(native, self, args));
  for (const name of ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]) {
    wrap(WebAssembly, name, awaitResult);
  }
  wrap(ReadableStream.prototype, "getReader", (native, self, args) => {
    const reader = apply(native, self, args);
    if (self[AWAITED]) wrap(reader, "read", awaitResult);
    return reader;
  });

  const [TARGET, HEARD] = [Symbol(), Symbol()];
  const [stateOf, statusOf] = ["readyState", "status"].map((name) => getter(XMLHttpRequest, name));
  const isHeard = (xhr) => xhr[HEARD] || xhr.onload || xhr.onloadend || xhr.onreadystatechange;
  wrap(XMLHttpRequest.prototype, "open", (native, self, args) => {
    const result = apply(native, self, args);
    shadow(self, TARGET, args[1]);
    return result;
  });
  wrap(XMLHttpRequest.prototype, "send", (native, self, args) => {
    isInert = false;
    const result = apply(native, self, args);
    const key = requestKey(self[TARGET], args[0]);
    if (!isNewWork(key) || stateOf(self) === 4) return result;
    const release = hold();
    listen(self, "loadend", () => {
      if (key && statusOf(self) >= 200 && statusOf(self) < 300) period.answered[key] = true;
      release();
    });
    // A tracker never listens for the answer. Others may begin to just after sending.
    later(() => isHeard(self) || release());
    return result;
  });

  // Looks the method up on each call, since frameworks replace it on the prototype.
  const onListen = (owner, noticed) =>
    shadow(owner, "addEventListener", function addEventListener(...args) {
      noticed(this, args[0]);
      return apply(EventTarget.prototype.addEventListener, this ?? window, args);
    });
  onListen(XMLHttpRequest.prototype, (xhr) => attempt(() => shadow(xhr, HEARD, true)));

  // The load event waits for every image, so it is awaited only briefly, and only if it is used.
  let [usesLoad, loading] = [false, true];
  const loaded = () => (loading = false);
  onListen(window, (_, type) => (usesLoad ||= type === "load"));
  listen(window, "load", loaded);
  listen(window, "DOMContentLoaded", () => later(loaded, loadEvent));

  listen(window, "browser-ops-busy", (event) => {
    if (period.pending > 0 || (loading && (usesLoad || window.onload))) preventDefault(event);
  });

  // The page counts as busy from a script's redirect until the worker sees its request.
  const leaving = ({ destination }) => destination.sameDocument || holdFor(scriptRedirect);
  if (window.navigation) listen(navigation, "navigate", leaving);

  // It also counts as busy just after a click or a key, which may start a navigation.
  for (const type of ["click", "keydown", "submit"]) listen(window, type, () => holdFor(afterInput), true);

  // Full Chromium stops the page for its print preview.
  wrap(window, "print", () => {});

  // A person sees what is in a closed shadow root, so the snapshot must too.
  wrap(Element.prototype, "attachShadow", (native, self, args) =>
    apply(native, self, args[0]?.mode === "closed" ? [{ __proto__: args[0], mode: "open" }] : args),
  );
}
