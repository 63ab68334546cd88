// Keeps a document from reloading or leaving, or lets it go again.
({ block }) => {
  const REFUSE = Symbol.for("refuse");
  if (window !== top || !window.navigation) return;
  globalThis[REFUSE] ??= (event) => event.destination.sameDocument || event.preventDefault();
  navigation[block ? "addEventListener" : "removeEventListener"]("navigate", globalThis[REFUSE]);
}
