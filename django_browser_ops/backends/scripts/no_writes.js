// Closes the ways out that neither the interception of requests nor the gate sees, and reports each
// use of one on the console. It runs twice in each document and worker: first before the page's own
// scripts, so that what they keep hold of is ours, and with `isBlocked` once the steps begin.
({ mark, isBlocked }) => {
  const STATE = Symbol.for(mark);
  if (globalThis[STATE]) return void (globalThis[STATE].isBlocked ||= isBlocked);
  const state = (globalThis[STATE] = { isBlocked });
  const log = console.debug.bind(console);
  const refuse = (what) => void (state.isBlocked && log(`${mark} ${what}`));
  const replace = (owner, name, applies, instead) => {
    if (!owner?.[name]) return;
    owner[name] = new Proxy(owner[name], {
      apply: (...call) => (applies() ? instead() : Reflect.apply(...call)),
      construct: (...call) => (applies() ? instead() : Reflect.construct(...call)),
    });
  };
  const inSteps = () => state.isBlocked;

  // A socket may share a connection of HTTP/2, in which the gate cannot tell it from a request.
  replace(WebSocket.prototype, "send", inSteps, () => refuse("a WebSocket message"));
  delete globalThis.WebSocketStream;
  const guarded = new WeakSet();
  globalThis.WebSocket = new Proxy(WebSocket, {
    construct: (...call) => {
      const socket = Reflect.construct(...call);
      return guarded.add(socket), socket;
    },
  });
  state.closeEarly = (sockets) => {
    for (const socket of sockets) {
      try {
        if (!guarded.has(socket)) socket.close();
      } catch {} // The prototype of a subclass is found too.
    }
  };

  // DevTools does not pause a shared worker's requests.
  replace(globalThis, "SharedWorker", inSteps, () => {
    refuse("a shared worker");
    return Object.assign(new EventTarget(), { port: new MessageChannel().port1 });
  });

  // Nor does it pause those that outlive their page. One that is deferred while the page loads
  // would be sent during the steps.
  replace(globalThis, "fetchLater", () => true, () => (refuse("a deferred request"), { activated: false }));
  let isLeaving = false;
  for (const type of ["pagehide", "visibilitychange", "unload"]) {
    const mayLeave = () => {
      isLeaving = state.isBlocked;
      setTimeout(() => (isLeaving = false));
    };
    addEventListener(type, mayLeave, true);
  }
  replace(globalThis.Navigator?.prototype, "sendBeacon", () => isLeaving, () => false);
  replace(globalThis, "fetch", () => isLeaving, () => new Promise(() => {}));
}
