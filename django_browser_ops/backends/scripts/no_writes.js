// Runs in each document and worker once writes are blocked. It closes the ways out that neither
// the interception of requests nor the gate sees, and reports each use of one on the console.
({ mark }) => {
  const GUARDED = Symbol.for(mark);
  if (globalThis[GUARDED]) return;
  globalThis[GUARDED] = true;
  const log = console.debug.bind(console);
  const refuse = (what) => log(`${mark} ${what}`);

  // A socket may share a connection of HTTP/2, in which the gate cannot tell it from a request.
  WebSocket.prototype.send = () => refuse("a WebSocket message");
  delete globalThis.WebSocketStream;

  // DevTools does not pause a shared worker's requests.
  if (globalThis.SharedWorker) {
    globalThis.SharedWorker = class SharedWorker extends EventTarget {
      port = new MessageChannel().port1;
      refused = refuse("a shared worker");
    };
  }

  // Nor does it pause those that outlive their page.
  let isLeaving = false;
  for (const type of ["pagehide", "visibilitychange", "unload"]) {
    const mayLeave = () => {
      isLeaving = true;
      setTimeout(() => (isLeaving = false));
    };
    addEventListener(type, mayLeave, true);
  }
  if (globalThis.fetchLater) globalThis.fetchLater = () => refuse("a deferred request");
  if (globalThis.Navigator) Navigator.prototype.sendBeacon = new Proxy(Navigator.prototype.sendBeacon, {
    apply: (native, self, args) => !isLeaving && Reflect.apply(native, self, args),
  });
  globalThis.fetch = new Proxy(globalThis.fetch, {
    apply: (native, self, args) => (isLeaving ? new Promise(() => {}) : Reflect.apply(native, self, args)),
  });
}
