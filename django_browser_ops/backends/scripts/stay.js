// Keeps a document from reloading or leaving, or lets it go again.
({ stay }) => {
  const REFUSE = Symbol.for("refuse");
  if (window !== top || !window.navigation) return;
  globalThis[REFUSE] ??= (event) => event.destination.sameDocument || event.preventDefault();
  navigation[stay ? "addEventListener" : "removeEventListener"]("navigate", globalThis[REFUSE]);
}
