// Runs in the page's own world before its scripts, and keeps count of the work that it has begun
// and that may still change what it shows. ready.js asks through an event. A page can spoil the
// count, which costs it only a wait that is bounded anyway.
() => {
  const LONGEST_TIMER = 1000;
  const REPEATS = 3; // A timer that has come back this often is a clock or a poll.
  const { apply, defineProperty } = Reflect;
  const { setTimeout: later } = window;
  const { then } = Promise.prototype;
  const { toString } = Function.prototype;
  const { preventDefault } = Event.prototype;
  const { addEventListener: listen } = EventTarget.prototype;
  const finished = Object.create(null);
  const timers = Object.create(null);
  let pending = 0;
  let inBackground = false;

  const hold = () => {
    let held = true;
    pending++;
    return () => {
      if (held) pending--;
      held = false;
    };
  };
  const holdFor = (milliseconds) => {
    const release = hold();
    later(release, milliseconds);
    return release;
  };
  const holdUntil = (promise) => {
    const release = hold();
    apply(then, promise, [release, release]);
    return promise;
  };
  const wrap = (owner, name, wrapper) => {
    if (owner[name]) owner[name] = new Proxy(owner[name], { apply: wrapper });
  };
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

  const ask = (event) => pending > 0 && apply(preventDefault, event, []);
  apply(listen, window, ["browser-ops-busy", ask]);

  // Timers.
  const reschedulesItself = ({ name }) => name && new Error().stack?.includes?.(`at ${name} (`);
  const schedule = (kind, delayOf) => (native, self, args) => {
    const callback = args[0];
    const delay = delayOf(args);
    if (delay > LONGEST_TIMER) return apply(native, self, args);
    if (typeof callback !== "function") {
      holdFor(delay + 1);
      return apply(native, self, args);
    }
    const key = `${kind} ${delay} ${apply(toString, callback, [])}`;
    const rounds = finished[key] ?? 0;
    const repeats =
      rounds >= REPEATS ||
      (callback.name && rounds * delay >= LONGEST_TIMER) ||
      (delay >= LONGEST_TIMER / 2 && reschedulesItself(callback));
    const release = repeats ? null : hold();
    args[0] = running(callback, !!repeats, () => {
      finished[key] = rounds + 1;
      delete timers[id];
      release?.();
    });
    const handle = apply(native, self, args);
    const id = `${kind} ${handle}`;
    if (release) timers[id] = release;
    return handle;
  };
  const cancel = (kind) => (native, self, args) => {
    timers[`${kind} ${args[0]}`]?.();
    return apply(native, self, args);
  };
  wrap(window, "setTimeout", schedule("timer", (args) => +args[1] || 0));
  wrap(window, "requestAnimationFrame", schedule("frame", () => 0));
  wrap(window, "requestIdleCallback", schedule("idle", () => 0));
  wrap(window, "clearTimeout", cancel("timer"));
  wrap(window, "clearInterval", cancel("timer"));
  wrap(window, "cancelAnimationFrame", cancel("frame"));
  wrap(window, "cancelIdleCallback", cancel("idle"));
  wrap(window, "setInterval", (native, self, args) => {
    if (typeof args[0] === "function") args[0] = running(args[0], true);
    return apply(native, self, args);
  });

  // Frameworks render in slices, which they chain through a message channel.
  let slices = 0;
  wrap(MessagePort.prototype, "postMessage", (native, self, args) => {
    if (!inBackground && slices++ < 200) holdFor(10);
    return apply(native, self, args);
  });

  // Requests. One that repeats an answered one, time stamps aside, is a poll.
  const requestKey = (url, body) =>
    `${url} ${typeof body === "string" ? body : ""}`.replace(/\d{10,}|0\.\d{6,}/g, "");
  const isNews = (key) => !inBackground && !finished[key];

  // Calls back when the page first asks for a promise's value: a tracker never does.
  const onUse = (promise, used) => {
    const watchedThen = (fulfilled, rejected) => {
      const next = apply(then, promise, [fulfilled, rejected]);
      if (typeof fulfilled !== "function") return onUse(next, used);
      used();
      return next;
    };
    // `await` skips `then` on a promise whose constructor is Promise.
    defineProperty(promise, "constructor", { value: undefined, writable: true });
    defineProperty(promise, "then", { value: watchedThen, writable: true });
    return promise;
  };
  const AWAITED = Symbol();
  wrap(window, "fetch", (native, self, args) => {
    const promise = apply(native, self, args);
    const key = requestKey(args[0]?.url ?? args[0], args[1]?.body);
    if (!isNews(key) || args[1]?.keepalive || args[1]?.mode === "no-cors") return promise;
    const answered = apply(then, promise, [
      (response) => {
        if (response.ok) finished[key] = 1;
        const endless = response.headers.get("content-type")?.includes("event-stream");
        if (response.body && !endless) response.body[AWAITED] = true;
        return response;
      },
    ]);
    return onUse(answered, () => holdUntil(promise));
  });
  for (const name of ["arrayBuffer", "blob", "bytes", "formData", "json", "text"]) {
    wrap(Response.prototype, name, (native, self, args) => {
      const promise = apply(native, self, args);
      return self.body?.[AWAITED] ? holdUntil(promise) : promise;
    });
  }
  wrap(ReadableStream.prototype, "getReader", (native, self, args) => {
    const reader = apply(native, self, args);
    if (self[AWAITED]) wrap(reader, "read", (...read) => holdUntil(apply(...read)));
    return reader;
  });
  const TARGET = Symbol();
  wrap(XMLHttpRequest.prototype, "open", (native, self, args) => {
    self[TARGET] = args[1];
    return apply(native, self, args);
  });
  wrap(XMLHttpRequest.prototype, "send", (native, self, args) => {
    const key = requestKey(self[TARGET], args[0]);
    const result = apply(native, self, args);
    if (isNews(key) && self.readyState !== self.DONE) {
      const release = hold();
      const done = () => {
        if (self.status >= 200 && self.status < 300) finished[key] = 1;
        release();
      };
      apply(listen, self, ["loadend", done]);
    }
    return result;
  });

  // The load event waits for every image, so it is awaited only briefly, and only if it is used.
  let usesLoad = false;
  window.addEventListener = function (...args) {
    usesLoad ||= args[0] === "load";
    return apply(EventTarget.prototype.addEventListener, this ?? window, args);
  };
  const parsed = () => {
    if (usesLoad || window.onload) apply(listen, window, ["load", holdFor(LONGEST_TIMER)]);
  };
  apply(listen, window, ["DOMContentLoaded", parsed]);

  // Bridges the moment between a script's redirect and its request, which the worker then sees.
  const leaving = ({ destination }) => destination.sameDocument || holdFor(LONGEST_TIMER);
  if (window.navigation) apply(listen, navigation, ["navigate", leaving]);

  // A person sees what is in a closed shadow root, so the snapshot must too.
  wrap(Element.prototype, "attachShadow", (native, self, args) =>
    apply(native, self, [{ ...args[0], mode: "open" }]),
  );
}
